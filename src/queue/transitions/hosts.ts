// The hosts that have joined a shared queue to run its tasks.
import type { Steps } from '../contract.ts';
import type { Member } from '../records.ts';
import type { Transaction } from '../transaction.ts';

/** Adds this host, or brings its record up to date. */
export function* enrol(tx: Transaction): Steps {
  const { id, name, groups, defaultSlots } = tx.host;
  const known = yield* tx.get('member', id);
  const member: Member = { id, name, groups, defaultSlots, joinedAt: known?.joinedAt ?? tx.now };
  if (!known) tx.summary.members = (tx.summary.members ?? 0) + 1;
  if (JSON.stringify(member) !== JSON.stringify(known)) tx.put('member', id, member);
}

export function* strikeOff(tx: Transaction, id: string): Steps {
  if (!(yield* tx.get('member', id))) return;
  tx.put('member', id, undefined);
  tx.summary.members = (tx.summary.members ?? 1) - 1;
  tx.summary.busy = tx.summary.busy.filter(({ slots }) => slots > 0);
}

export function* members(tx: Transaction): Steps<Member[]> {
  return (yield* tx.scan('member')).map(([, member]) => member);
}

/** Whether this host leaves queued tasks to those that have joined. */
export function onlySubmits({ host, summary }: Transaction): boolean {
  return Boolean(host.isGuest && summary.members);
}
