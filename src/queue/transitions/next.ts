// Decides which task starts next. Nothing here changes the queue.
import type { Steps } from '../contract.ts';
import type { Group, Lender } from '../records.ts';
import type { Slot, StoredTask } from '../task.ts';
import { isOpen, type Transaction } from '../transaction.ts';
import { onlySubmits } from './hosts.ts';
import { directLine, frontOf, groupLine, isAhead, SHARED_LINE } from './lines.ts';
import { loadLock } from './locks.ts';
import { hasFreeSlot, lenderOf } from './slots.ts';

export interface Startable {
  task: StoredTask;
  slot?: Slot;
}

type Accepts = (task: StoredTask) => boolean;

const OPEN_GROUPS_AT_ONCE = 16;

/**
 * A task that may start on this host now, with its slot. Only the front of each line is offered: a caller that does
 * not accept it cannot take the tasks behind it.
 */
export function* nextStartable(tx: Transaction, wants: Accepts): Steps<Startable | undefined> {
  if (tx.summary.paused || onlySubmits(tx)) return undefined;
  const accepts: Accepts =
    rushLeft(tx) === Infinity ? wants : (task) => task.line !== tx.summary.rush?.line && wants(task);

  for (const lender of tx.summary.lenders) {
    const task = lender.host === tx.host.id && !lender.borrower ? yield* bestBorrower(tx, lender) : undefined;
    if (task && accepts(task)) return { task, slot: { of: 'lender', lender: lender.id } };
  }

  // A group whose slot this transaction has just freed is not listed yet.
  const inOwnSlot = (yield* frontOfAny(tx, tx.changedGroups, accepts)) ?? (yield* frontOfListed(tx, accepts));
  if (inOwnSlot) return inOwnSlot;

  const task = hasFreeSlot(tx) ? yield* frontOf(tx, SHARED_LINE, tx.host.groups) : undefined;
  return task && accepts(task) ? { task, slot: { of: 'host' } } : undefined;
}

/** How much longer a line is left to one worker of this host. Infinity if none is. */
export function rushLeft({ summary: { rush }, host, now }: Transaction): number {
  const left = rush?.host === host.id ? rush.until - now : 0;
  // Far ahead means that the clock has been set back.
  return left > 0 && left < 1000 ? left : Infinity;
}

/** As `nextStartable`, and first a task from `run()` whose turn has come. */
export function* nextOfAnyKind(tx: Transaction, accepts: Accepts): Steps<Startable | undefined> {
  const task = yield* frontOf(tx, directLine(tx.host.id));
  return task && accepts(task) ? { task } : yield* nextStartable(tx, accepts);
}

function* frontOfListed(tx: Transaction, accepts: Accepts): Steps<Startable | undefined> {
  if (tx.summary.openGroups === 0) return undefined;
  const names = tx.host.groups ?? (yield* tx.scan('openGroup', { limit: OPEN_GROUPS_AT_ONCE })).map(([name]) => name);
  for (const name of names) {
    const group = yield* tx.get('group', name);
    const found = group && (yield* frontOfAny(tx, [group], accepts));
    if (found) return found;
  }
  return undefined;
}

function* frontOfAny(tx: Transaction, groups: Iterable<Group>, accepts: Accepts): Steps<Startable | undefined> {
  for (const group of groups) {
    const task = isOpen(group) && serves(tx, group.name) ? yield* frontOf(tx, groupLine(group.name)) : undefined;
    if (task && accepts(task)) return { task, slot: { of: 'group', group: group.name } };
  }
  return undefined;
}

function serves(tx: Transaction, group: string | undefined): boolean {
  return !tx.host.groups || (group !== undefined && tx.host.groups.includes(group));
}

/** The best ready task among those that the lender awaits, and those that they wait for in turn. */
function* bestBorrower(tx: Transaction, lender: Lender): Steps<StoredTask | undefined> {
  const ownLine =
    lender.group !== undefined && !(yield* tx.get('group', lender.group))?.paused && groupLine(lender.group);
  const needed = new Set(lender.awaits);
  yield* tx.tasks(lender.awaits);

  let best: StoredTask | undefined;
  for (const id of needed) {
    const task = yield* tx.task(id);
    if (!task) continue;
    if (task.line === SHARED_LINE || task.line === ownLine) {
      if (serves(tx, task.group) && (!best || isAhead(task, best))) best = task;
    } else if (task.claim) {
      for (const awaited of lenderOf(tx, id)?.awaits ?? []) needed.add(awaited);
    } else if (task.blockers) {
      for (const dependency of task.after ?? []) needed.add(dependency);
    } else if (task.lock !== undefined && task.line !== undefined) {
      for (const { front } of (yield* loadLock(tx, task.lock)).contenders) if (front) needed.add(front);
    }
  }
  return best;
}

/** The task that starts next, or would as soon as the queue is resumed or a slot is free. */
export function* nextInLine(tx: Transaction): Steps<StoredTask | undefined> {
  const inOwnSlot = yield* frontOfListed(tx, () => true);
  const shared = yield* frontOf(tx, SHARED_LINE, tx.host.groups);
  return inOwnSlot && !(shared && hasFreeSlot(tx) && isAhead(shared, inOwnSlot.task)) ? inOwnSlot.task : shared;
}
