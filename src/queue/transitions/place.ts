import type { Steps } from '../contract.ts';
import type { StoredTask } from '../task.ts';
import type { Transaction } from '../transaction.ts';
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
