import type { Status } from '../../common/types.ts';
import type { Steps } from '../contract.ts';
import type { StoredTask } from '../task.ts';
import type { Transaction } from '../transaction.ts';
import { changeGroup } from './groups.ts';
import { markUncopied } from './uncopied.ts';

/** Adds a task to the counts of its status, or with -1 takes it off. */
export function* adjustCounts(tx: Transaction, task: StoredTask, step: 1 | -1): Steps {
  tx.summary.current[task.status] += step;
  if (task.group !== undefined) (yield* changeGroup(tx, task.group)).current[task.status] += step;
}

export function* setStatus(tx: Transaction, task: StoredTask, status: Status): Steps {
  yield* adjustCounts(tx, task, -1);
  task.status = status;
  yield* adjustCounts(tx, task, 1);
  tx.announce(task);
  if (status !== 'processing') markUncopied(tx, task);
}
