// The feed behind `events()`. A change is recorded while someone watches, and dropped once all have seen it.
import type { Steps } from '../contract.ts';
import { sortableKey } from '../records.ts';
import type { StoredTask } from '../task.ts';
import type { Transaction } from '../transaction.ts';

/** How long changes are kept for a watcher that has gone quiet. */
export const WATCH_LEASE_MS = 5 * 60 * 1000;
const TRIM_AT_ONCE = 5000;

/** Starts or renews a watch, and returns its cursor. A new watch starts at the present. */
export function* watchChanges(tx: Transaction, id: string, cursor = tx.summary.lastChange): Steps<number> {
  yield* trimChanges(tx, id, [{ id, cursor, until: tx.now + WATCH_LEASE_MS }]);
  return cursor;
}

/** Forgets this watcher, and any that have gone quiet. */
export function* unwatchChanges(tx: Transaction, id?: string): Steps {
  yield* trimChanges(tx, id, []);
}

export function* changesAfter(tx: Transaction, cursor: number, limit: number): Steps<[number, StoredTask][]> {
  if (cursor === tx.summary.lastChange) return [];
  return (yield* tx.scan('change', { after: sortableKey(cursor), limit })).map(([key, task]) => [Number(key), task]);
}

function* trimChanges(
  tx: Transaction,
  leaving: string | undefined,
  joining: Transaction['summary']['watchers'],
): Steps {
  const { summary } = tx;
  summary.watchers = [...summary.watchers.filter(({ id, until }) => id !== leaving && until > tx.now), ...joining];
  const seenByAll = Math.min(summary.lastChange, ...summary.watchers.map(({ cursor }) => cursor));
  for (const [key] of yield* tx.scanText('change', { limit: TRIM_AT_ONCE })) {
    if (Number(key) > seenByAll) break;
    tx.put('change', key, undefined);
  }
}
