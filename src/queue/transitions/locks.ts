// Tasks that want a lock wait in its line. While the lock is free, the best of each group is let into a ready line:
// one for each group, so that a full or paused group cannot keep a free lock from the others.
import type { Steps } from '../contract.ts';
import type { Lock } from '../records.ts';
import type { StoredTask } from '../task.ts';
import type { Transaction } from '../transaction.ts';
import { frontOf, isAhead, isReady, lockLine, makeReady, moveTo } from './lines.ts';

export function* queueForLock(tx: Transaction, task: StoredTask, key: string): Steps {
  const group = task.group ?? '';
  const lock = yield* loadLock(tx, key);
  if (!lock.contenders.some((contender) => contender.group === group)) lock.contenders.push({ group });
  yield* moveTo(tx, task, lockLine(key, group));
  yield* admit(tx, key, lock);
}

export function* takeLock(tx: Transaction, task: StoredTask, key: string): Steps {
  const lock = yield* loadLock(tx, key);
  lock.holder = task.id;
  yield* admit(tx, key, lock);
}

/** Call this when a task stops holding the lock, or stops waiting for it. */
export function* leaveLock(tx: Transaction, task: StoredTask, key: string): Steps {
  const lock = yield* loadLock(tx, key);
  if (lock.holder === task.id) lock.holder = undefined;
  yield* admit(tx, key, lock);
}

export function* loadLock(tx: Transaction, key: string): Steps<Lock> {
  return (yield* tx.get('lock', key)) ?? { contenders: [] };
}

function* admit(tx: Transaction, key: string, lock: Lock): Steps {
  const contenders: Lock['contenders'] = [];
  for (const { group, front: frontId } of lock.contenders) {
    const line = lockLine(key, group);
    const admitted = frontId === undefined ? undefined : yield* tx.task(frontId);
    const front = admitted && isReady(admitted) ? admitted : undefined;
    const next = yield* frontOf(tx, line);
    const best = front && !(next && isAhead(next, front)) ? front : next;
    if (!best) continue;

    const chosen = lock.holder === undefined ? best : undefined;
    if (front && front !== chosen) yield* moveTo(tx, front, line);
    if (chosen && chosen !== front) yield* makeReady(tx, chosen);
    contenders.push({ group, front: chosen?.id });
  }
  lock.contenders = contenders;
  tx.put('lock', key, lock.holder === undefined && contenders.length === 0 ? undefined : lock);
}
