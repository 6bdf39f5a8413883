// jiti finds, caches and links the modules. Two of its habits would give wrong results, and are replaced here.
import { dirname, join } from 'node:path';
import type { Jiti, TransformOptions } from 'jiti';
import { digestOf } from '../../common/digest.ts';
import { makePrivateFolder } from '../../common/files.ts';
import { requireLazily } from '../../common/require.ts';
import { compiledByTsc, needsTsc } from './classes.ts';
import { provideLiveImports, withLiveImports } from './live-imports.ts';

/** Loads `file` and what it imports by the nearest tsconfig.json. `cacheDir` keeps what has been compiled. */
export function typeScriptLoader(file: string, cacheDir?: string): Jiti {
  const { createJiti } = requireLazily('jiti') as typeof import('jiti');
  const { getTsconfig } = requireLazily('get-tsconfig') as typeof import('get-tsconfig');
  const settings = getTsconfig(dirname(file))?.config.compilerOptions ?? {};
  const fsCache = cacheDir !== undefined && join(cacheDir, digestOf(JSON.stringify(settings)));
  if (fsCache) makePrivateFolder(fsCache);
  provideLiveImports();

  const babel = createJiti(file, { fsCache: false });
  const transform = (given: TransformOptions): { code: string } => {
    const input = needsTsc(given) ? compiledByTsc(given, settings) : given;
    return { code: withLiveImports(babel.transform({ ...input, interopDefault: true })) };
  };
  return createJiti(file, {
    fsCache,
    transform,
    interopDefault: false,
    tsconfigPaths: dirname(file),
    jsx: file.endsWith('x'),
  });
}
