// Cleaning takes two steps, with the task's log and values deleted in between. A kill then leaves a record that can be
// cleaned again, and a retry can't slip in and lose its log.
import { isFinal } from '../../common/types.ts';
import type { Steps } from '../contract.ts';
import { storePayload } from '../payloads.ts';
import type { StoredTask } from '../task.ts';
import type { Transaction } from '../transaction.ts';
import { adjustCounts } from './status.ts';
import { clearUncopied } from './uncopied.ts';
import { removeValues } from './values.ts';

/** Marks those of the tasks that are still final, and returns them. */
export function* doom(tx: Transaction, ids: string[]): Steps<StoredTask[]> {
  const doomed = (yield* tx.tasks(ids)).filter((task): task is StoredTask => isFinal(task?.status));
  for (const task of doomed) {
    task.doomed = true;
    tx.save(task);
  }
  return doomed;
}

export function* removeDoomed(tx: Transaction, ids: string[]): Steps {
  for (const task of yield* tx.tasks(ids)) {
    if (!task?.doomed) continue;
    storePayload(tx, task, 'params', undefined);
    storePayload(tx, task, 'result', undefined);
    yield* removeValues(tx, task);
    clearUncopied(tx, task);
    yield* adjustCounts(tx, task, -1);
    tx.remove(task);
  }
}
