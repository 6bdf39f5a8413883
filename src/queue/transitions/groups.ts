import type { Steps } from '../contract.ts';
import { type Group, zeroCounts } from '../records.ts';
import type { Transaction } from '../transaction.ts';

/** A group's record, to be changed in place. It is made at first use, and saved when the transaction ends. */
export function* changeGroup(tx: Transaction, name: string): Steps<Group> {
  let group = yield* tx.get('group', name);
  if (!group) {
    group = { name, current: zeroCounts(), busy: 0, waiting: 0 };
    tx.put('group', name, group);
  }
  tx.changedGroups.add(group);
  return group;
}

/** Whether the group's ready tasks stand apart from those that share a host's slots. */
export function hasOwnLine(group: Group): boolean {
  return group.concurrency !== undefined || Boolean(group.paused);
}
