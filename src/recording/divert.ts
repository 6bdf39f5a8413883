import type { AsyncLocalStorage } from 'node:async_hooks';
import { appendToFile } from '../common/files.ts';
import { requireLazily } from '../common/require.ts';
import type { Untyped } from '../common/types.ts';

let divertedTo: AsyncLocalStorage<string> | undefined;
let running = 0;

/** Appends to `file` what the action prints, while all other code prints as before. */
export async function divertPrinting<T>(file: string, action: () => Promise<T>): Promise<T> {
  divertedTo ??= watchPrinting();
  running++;
  try {
    return await divertedTo.run(file, action);
  } finally {
    // Tracking async context slows every await in the process.
    if (--running === 0) divertedTo.disable();
  }
}

function watchPrinting(): AsyncLocalStorage<string> {
  const { AsyncLocalStorage } = requireLazily('node:async_hooks') as typeof import('node:async_hooks');
  const scope = new AsyncLocalStorage<string>();
  divertWrites(() => scope.getStore());
  return scope;
}

/** From now on, what is printed is appended to the file that `destination` gives at that moment, if it gives one. */
export function divertWrites(destination: () => string | undefined): void {
  for (const stream of [process.stdout, process.stderr]) {
    const write: Untyped = stream.write.bind(stream);
    stream.write = (data: string | Uint8Array, ...rest: Untyped[]): boolean => {
      const file = destination();
      if (file === undefined) return write(data, ...rest);
      appendToFile(file, data);
      // Nothing is left to write, but the caller's callback must still run.
      return write('', ...rest);
    };
  }
}
