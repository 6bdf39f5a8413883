// What compilers put into a function's source, and expect to find around it.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Untyped } from '../common/types.ts';

/** `importFrom` is `import()` as the submitting script, `origin`, has it. */
export function compilerHelpers(origin: string, importFrom: (specifier: string) => unknown): Record<string, unknown> {
  return {
    __name: (value: unknown) => value,
    __importStar: (exports: Untyped) => (exports?.__esModule ? exports : { ...exports, default: exports }),
    __awaiter: runAsAsync,
    __vite_ssr_dynamic_import__: (specifier: unknown) => importFrom(fromVitePath(String(specifier), origin)),
  };
}

export const COMPILER_HELPERS: string[] = Object.keys(compilerHelpers('', () => {}));

/** Below ES2017, tsc writes an async function as a generator. */
async function runAsAsync(self: unknown, args: [] | undefined, _promise: unknown, body: Untyped): Promise<unknown> {
  const steps: Generator = body.apply(self, args);
  let step = steps.next();
  while (!step.done) step = await Promise.resolve(step.value).then(steps.next.bind(steps), steps.throw.bind(steps));
  return step.value;
}

/** Vite rewrites a specifier to a path from the project's root, or to an absolute one behind /@fs. */
function fromVitePath(specifier: string, origin: string): string {
  if (specifier.startsWith('/@fs/')) return specifier.slice('/@fs'.length);
  if (!specifier.startsWith('/')) return specifier;
  const above = (dir: string): string[] => (dir === dirname(dir) ? [] : [dir, ...above(dirname(dir))]);
  return (
    above(dirname(origin))
      .map((dir) => join(dir, specifier))
      .find(existsSync) ?? specifier
  );
}
