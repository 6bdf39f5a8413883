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
  // By the clock, so that it still grows after a power cut has undone changes which the handler was told of.
  if (task.handler) task.revision = Math.max(tx.now, (task.revision ?? 0) + 1);
  yield* adjustCounts(tx, task, 1);
  tx.announce(task);
  if (status !== 'processing') markUncopied(tx, task);
}
