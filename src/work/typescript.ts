// TypeScript goes through Node's own module system, with tsx's hooks. A loader that imitates that system starts sooner,
// but gets live bindings, concurrent imports and failed imports wrong.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { ScriptWork } from './reference.ts';

const TYPESCRIPT = /\.([cm]?ts|[jt]sx)$/;
const LOADS_MODULES = /\b(import|require|__vite_ssr_dynamic_import__)\s*\(/;

/** The path of a tsconfig.json, or `NONE`. */
type Project = string;
const NONE = 'none';

let hooks: { project: Project; remove(): unknown } | undefined;

/** The project whose settings the work is compiled with. `undefined` if it needs no compiler. */
export function projectOf(work: ScriptWork): Project | undefined {
  const file = work.kind === 'module' ? work.file : work.origin;
  if (!TYPESCRIPT.test(file) || (work.kind === 'function' && !LOADS_MODULES.test(work.source))) return undefined;
  for (let folder = dirname(file); ; folder = dirname(folder)) {
    if (existsSync(join(folder, 'tsconfig.json'))) return join(folder, 'tsconfig.json');
    if (folder === dirname(folder)) return NONE;
  }
}

/** Lets this process import and require TypeScript. tsx serves one project at a time. */
export async function compileFor(project: Project | undefined): Promise<void> {
  if (project === undefined) return;
  const [forImport, forRequire] = [await import('tsx/esm/api'), await import('tsx/cjs/api')];
  if (hooks?.project === project) return;
  hooks?.remove();

  // The hook for require() takes its setting from the environment alone.
  const { env } = process;
  const isChosen = project !== NONE && env.TSX_TSCONFIG_PATH === undefined;
  if (isChosen) env.TSX_TSCONFIG_PATH = project;
  try {
    const removers = [forRequire.register(), forImport.register({ tsconfig: env.TSX_TSCONFIG_PATH ?? false })];
    hooks = { project, remove: () => removers.map((remove) => remove()) };
  } finally {
    if (isChosen) delete env.TSX_TSCONFIG_PATH;
  }
}

export function isAwaitInCommonJs(error: unknown): error is Error {
  return error instanceof Error && error.message.includes('Top-level await is currently not supported');
}

/** Where a package has no type, tsx takes a file for CommonJS. A Node that runs TypeScript itself goes by its syntax. */
export async function importAsNodeDoes(url: string, refusal: Error): Promise<Record<string, unknown>> {
  refusal.message += '\nSet "type": "module" in the package.json above that file.';
  if (!(process.features as { typescript?: unknown }).typescript) throw refusal;
  hooks?.remove();
  hooks = undefined;
  return import(`${url}?native`).catch((error) => Promise.reject(error instanceof SyntaxError ? refusal : error));
}
