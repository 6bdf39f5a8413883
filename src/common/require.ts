import { createRequire } from 'node:module';

/** Loads a library at its first use, synchronously. Most runs need few of them, and each costs start-up time. */
export const requireLazily: NodeJS.Require = createRequire(import.meta.url);

/** The path of a file in the package's dist folder. */
export function builtFile(name: string): string {
  return requireLazily.resolve(`#dist/${name}`);
}
