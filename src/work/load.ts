import { realpathSync } from 'node:fs';
import Module from 'node:module';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { codeOf, unlessMissing } from '../common/errors.ts';
import { requireLazily } from '../common/require.ts';
import type { Untyped } from '../common/types.ts';
import { COMPILER_HELPERS, compilerHelpers } from './compiler-helpers.ts';
import { whileImporting } from './importing.ts';
import { pickExport } from './pick-export.ts';
import type { ExportRef, FunctionWork, ScriptWork } from './reference.ts';
import { compileFor, importAsNodeDoes, isAwaitInCommonJs, projectOf } from './typescript.ts';

/** A function or a class. */
export type Loaded = ((...args: Untyped[]) => unknown) & (new (...args: Untyped[]) => Untyped);

const loaded = new Map<string, Loaded>();

/** Makes a class or function that this process already has stand for its export, so that it is not imported again. */
export function rememberExport(ref: ExportRef, value: unknown): void {
  loaded.set(keyOf(ref), value as Loaded);
}

function keyOf({ file, export: name, fingerprint }: ExportRef): string {
  return fingerprint ? `${file}#${name}\0${fingerprint.source}` : `${file}#${name}`;
}

export async function loadWork(work: ScriptWork): Promise<Loaded> {
  return work.kind === 'module' ? loadExport(work) : evaluate(work);
}

export async function loadExport(ref: ExportRef): Promise<Loaded> {
  const known = loaded.get(keyOf(ref));
  if (known) return known;
  const value = pickExport(await whileImporting(() => importFile(ref), ref.isLauncher), ref);
  rememberExport(ref, value);
  return value as Loaded;
}

let mainScript: string | undefined;

export function isMainScript(file: string): boolean {
  mainScript ??= unlessMissing(() => realpathSync(process.argv[1] ?? '')) ?? `${process.argv[1]}.js`;
  return file === mainScript;
}

async function importFile(ref: ExportRef): Promise<Record<string, unknown>> {
  const { file } = ref;
  const { href } = pathToFileURL(file);
  try {
    await compileFor(projectOf({ kind: 'module', ...ref }));
    // A script that is awaiting this import at its top level would wait for itself, so it gets a second instance.
    return await import(href + (isMainScript(file) ? '?taskfork' : ''));
  } catch (error) {
    // Jest has no import() unless Node was given a flag.
    if (codeOf(error) === 'ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING_FLAG') return { default: requireLazily(file) };
    if (isAwaitInCommonJs(error)) return importAsNodeDoes(href, error);
    // Node gives no file for a syntax error in an ES module.
    if (error instanceof SyntaxError) error.message += ` (while loading ${file})`;
    throw error;
  }
}

/** What the source finds around it in the worker. */
export const MODULE_VARIABLES = ['require', '__dirname', '__filename'];

async function evaluate(work: FunctionWork): Promise<Loaded> {
  const { source, origin, isSloppy } = work;
  const directive = isSloppy ? '' : "'use strict';";
  const key = `${origin}\0${directive}${source}`;
  if (!loaded.has(key)) {
    // The line break keeps the build from taking this import() for one of the package's own.
    const code = `${directive} module.exports = { build: ({ ${COMPILER_HELPERS} }) => ({ work: ${source}
      }), importFrom: (specifier) =>
        import(specifier) };`;
    await compileFor(projectOf(work));
    const { importFrom, build } = compileAt(origin, code);
    loaded.set(key, build(compilerHelpers(origin, importFrom)).work);
  }
  return loaded.get(key) as Loaded;
}

// As a CommonJS module at that path, where import() resolves from it. node:vm does that only with a warning.
function compileAt(file: string, code: string): Untyped {
  const module: Untyped = new Module(file);
  module.filename = file;
  module.paths = (Module as Untyped)._nodeModulePaths(dirname(file));
  module._compile(code, file, 'commonjs');
  return module.exports;
}
