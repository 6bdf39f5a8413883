import type { Status } from '../../common/types.ts';
import type { ProcessId } from '../../process/identity.ts';
import type { Steps } from '../contract.ts';
import type { StoredTask } from '../task.ts';
import type { Transaction } from '../transaction.ts';
import { changeGroup } from './groups.ts';
import { DELAYED_LINE, makeReady, moveTo } from './lines.ts';
import { leaveLock, queueForLock } from './locks.ts';

/** Puts a waiting task where it belongs now. */
export function* place(tx: Transaction, task: StoredTask): Steps {
  if (task.blockers) yield* moveTo(tx, task, undefined);
  else if (task.runAt > tx.now) yield* delay(tx, task);
  else if (task.lock !== undefined) yield* queueForLock(tx, task, task.lock);
  else yield* makeReady(tx, task);
}

function* delay(tx: Transaction, task: StoredTask): Steps {
  yield* moveTo(tx, task, DELAYED_LINE, task.runAt);
  if (!task.direct) return;
  const { host } = task.context;
  tx.put('lastDirectRun', host, Math.max(task.runAt, (yield* tx.get('lastDirectRun', host)) ?? 0));
}

/** Takes a waiting task out of its line, and lets the next contender for its lock move up. */
export function* displace(tx: Transaction, task: StoredTask): Steps {
  yield* moveTo(tx, task, undefined);
  if (task.lock !== undefined) yield* leaveLock(tx, task, task.lock);
}

const DUE_AT_ONCE = 1000;

/** Places the delayed tasks whose time has come. */
export function* releaseDue(tx: Transaction): Steps {
  for (let limit = 4; limit <= DUE_AT_ONCE; limit *= 4) {
    const due = (yield* tx.find({ by: 'line', line: DELAYED_LINE, limit })).filter((task) => task.runAt <= tx.now);
    for (const task of due) yield* place(tx, task);
    if (due.length < limit) return;
  }
}

/** Adds a task to the counts of its status, or with -1 takes it off. */
export function* count(tx: Transaction, task: StoredTask, step: 1 | -1): Steps {
  tx.summary.current[task.status] += step;
  if (task.group !== undefined) (yield* changeGroup(tx, task.group)).current[task.status] += step;
}

export function* setStatus(tx: Transaction, task: StoredTask, status: Status): Steps {
  yield* count(tx, task, -1);
  task.status = status;
  yield* count(tx, task, 1);
  tx.announce(task);
  if (status !== 'processing') markUncopied(tx, task);
}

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
