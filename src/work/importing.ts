import type { AsyncLocalStorage } from 'node:async_hooks';
import { InvalidInputError } from '../common/errors.ts';
import { requireLazily } from '../common/require.ts';

interface ImportState {
  depth: number;
  /** Follows what a launching script set in motion while it was imported, beyond the import itself. */
  launcher?: AsyncLocalStorage<true>;
}

// Shared with any other copy of this package in the process, which the imported module may be using.
const shared = globalThis as { [key: symbol]: ImportState | undefined };
shared[Symbol.for('taskfork.importing')] ??= { depth: 0 };
const state = shared[Symbol.for('taskfork.importing')] as ImportState;

export function isImporting(): boolean {
  return state.depth > 0 || state.launcher?.getStore() === true;
}

export async function whileImporting<T>(load: () => Promise<T>, isLauncher = false): Promise<T> {
  state.depth++;
  try {
    if (!isLauncher) return await load();
    state.launcher ??= followLaunchers();
    return await state.launcher.run(true, load);
  } finally {
    state.depth--;
  }
}

// Only for launchers, because tracking async context slows every await in the process.
function followLaunchers(): AsyncLocalStorage<true> {
  const { AsyncLocalStorage } = requireLazily('node:async_hooks') as typeof import('node:async_hooks');
  const launcher = new AsyncLocalStorage<true>();
  const { exit } = process;
  // Its exit would end a worker or a reader of the task, and with code 0 would pass for work that was done.
  process.exit = (...code): never => {
    if (!launcher.getStore()) return exit.apply(process, code);
    throw new InvalidInputError(
      'The launching script called process.exit() while taskfork was importing it to load work or a handler. Guard that call: if (!Task.isImporting) { … }',
    );
  };
  return launcher;
}

export function refuseWhileImporting(): void {
  if (!isImporting()) return;
  throw new InvalidInputError(
    'A task was submitted while taskfork was importing a module to load work or a handler from it, which would launch tasks without end. Guard the submission: if (!Task.isImporting) { … }',
  );
}
