// With its own interop, jiti remembers the first value that it reads of each export, so an `export let` never changes.
// Without that, a module which Node itself has loaded has to be made to look like a compiled one.
import type { Untyped } from '../../common/types.ts';

type Import = (...args: unknown[]) => Promise<Untyped>;

const KEY = 'taskfork.liveImports';

/** For the code from `withLiveImports`, which may have been cached by another process. */
export function provideLiveImports(): void {
  (globalThis as Untyped)[Symbol.for(KEY)] =
    (load: Import): Import =>
    (...args) =>
      load(...args).then(asCompiled);
}

export function withLiveImports(code: string): string {
  // All on the first line, so that the others keep their numbers.
  return `'use strict'; jitiImport = globalThis[Symbol.for('${KEY}')](jitiImport); ${code.replace(/^#!/, '//')}`;
}

function asCompiled(module: Untyped): Untyped {
  return module?.[Symbol.toStringTag] === 'Module' ? new Proxy(module, { get: exportOf }) : module;
}

function exportOf(namespace: Untyped, name: string | symbol): unknown {
  if (name === '__esModule') return true;
  // CommonJS has all its exports under `default`, and Node finds only some of their names.
  const common = namespace.default;
  if (name === 'default')
    return namespace.__esModule && typeof common?.default === 'function' ? common.default : common;
  return name in namespace || name === 'then' ? namespace[name] : common?.[name];
}
