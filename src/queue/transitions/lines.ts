// A task that could start stands in a ready line, and any other stands elsewhere. So a claim reads the front of a
// line, and never steps over tasks that are held up.
import type { Steps } from '../contract.ts';
import type { StoredTask } from '../task.ts';
import type { Transaction } from '../transaction.ts';
import { changeGroup, hasOwnLine } from './groups.ts';

/** Ready for one of a host's slots. */
export const SHARED_LINE = 'ready';
/** Delayed, ranked by time. */
export const DELAYED_LINE = 'delayed';
/** Completed and due for removal, ranked by time. */
export const EXPIRY_LINE = 'expiring';

/** Ready, in a group that has its own slots or is paused. */
export const groupLine = (group: string): string => `ready/group/${group}`;
/** Ready, and needs no slot. */
export const directLine = (host: string): string => `ready/direct/${host}`;
/** Behind another task that has or wants the lock. */
export const lockLine = (lock: string, group: string): string => `lock/${JSON.stringify([lock, group])}`;

export function isReady(task: StoredTask): boolean {
  return task.line?.startsWith(SHARED_LINE) ?? false;
}

export function isAhead(task: StoredTask, other: StoredTask): boolean {
  return task.priority === other.priority ? task.seq < other.seq : task.priority > other.priority;
}

export function* frontOf(tx: Transaction, line: string, groups?: readonly string[]): Steps<StoredTask | undefined> {
  return (yield* tx.find({ by: 'line', line, limit: 1, groups }))[0];
}

/** Moves a task to a line, or out of all lines. */
export function* moveTo(tx: Transaction, task: StoredTask, line: string | undefined, rank = -task.priority): Steps {
  if (task.group !== undefined) {
    const own = groupLine(task.group);
    (yield* changeGroup(tx, task.group)).waiting += Number(line === own) - Number(task.line === own);
  }
  task.line = line;
  task.rank = line === undefined ? undefined : rank;
  tx.save(task);
}

export function* makeReady(tx: Transaction, task: StoredTask): Steps {
  if (task.direct) return yield* moveTo(tx, task, directLine(task.context.host));
  const group = task.group === undefined ? undefined : yield* changeGroup(tx, task.group);
  yield* moveTo(tx, task, group && hasOwnLine(group) ? groupLine(group.name) : SHARED_LINE);
}
