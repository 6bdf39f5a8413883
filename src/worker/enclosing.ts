import type { Context } from '../queue/task.ts';

/** What a reusable worker tells the library inside it, so that the tasks which its task submits can reuse workers too. */
interface EnclosingWorker {
  home: string;
  context: Context;
  environmentIsIntact(): boolean;
}

// Shared with any other copy of this package in the process, which the work may have imported.
const SLOT = Symbol.for('taskfork.worker');

export function setEnclosingWorker(worker: EnclosingWorker): void {
  Reflect.set(globalThis, SLOT, worker);
}

export function enclosingWorker(): EnclosingWorker | undefined {
  return Reflect.get(globalThis, SLOT);
}
