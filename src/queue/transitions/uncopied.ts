// A task with a handler of its own is "uncopied" from each change of status until that handler has been told.
import type { ProcessId } from '../../process/identity.ts';
import type { Steps } from '../contract.ts';
import type { StoredTask } from '../task.ts';
import type { Transaction } from '../transaction.ts';

/** Notes that the task's own handler must be told its status: by the copier, or failing that by the manager. */
export function markUncopied(tx: Transaction, task: StoredTask, copier?: ProcessId): void {
  if (!task.handler) return;
  if (!task.uncopied) tx.summary.uncopied++;
  task.uncopied = true;
  tx.put('uncopied', task.id, { id: task.id, host: tx.host.id, since: tx.now, copier });
}

export function clearUncopied(tx: Transaction, task: StoredTask): void {
  if (!task.uncopied) return;
  tx.summary.uncopied--;
  task.uncopied = undefined;
  tx.put('uncopied', task.id, undefined);
  tx.save(task);
}

/**
 * Notes that a handler has been told about the task as it was in `copied`, or with a warning that it could not be.
 * False if the task has moved on since, and the handler must be told again.
 */
export function* markCopied(tx: Transaction, copied: StoredTask, warning?: string): Steps<boolean> {
  const task = yield* tx.task(copied.id);
  if (!task) return true;
  if (!warning && task.revision !== copied.revision) return false;
  if (warning) tx.save(Object.assign(task, { warning: task.warning ?? warning }));
  clearUncopied(tx, task);
  return true;
}
