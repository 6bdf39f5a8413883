import type { Steps } from '../queue/contract.ts';
import type { StoredTask } from '../queue/task.ts';
import type { Transaction } from '../queue/transaction.ts';
import type { Client } from './client.ts';

/** How long a call that reads a status waits for the task's handler to have it too. */
const COPY_PATIENCE_MS = 1000;

/** Reads something about a task. If its handler is just being told a new status, that is given a moment first. */
export async function readTask<T>(
  client: Client,
  id: string,
  read: (tx: Transaction, task: StoredTask) => Steps<T>,
): Promise<T> {
  function* ifCopied(tx: Transaction): Steps<T | undefined> {
    const task = yield* tx.existingTask(id);
    return task.uncopied ? undefined : yield* read(tx, task);
  }
  return (
    (await client.read(ifCopied)) ??
    (await client.poller.until(ifCopied, COPY_PATIENCE_MS)) ??
    client.read(function* (tx) {
      return yield* read(tx, yield* tx.existingTask(id));
    })
  );
}
