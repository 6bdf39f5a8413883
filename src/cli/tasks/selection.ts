// The tasks that `wait`, `cancel` and `retry` act on.
import type { Client } from '../../client/client.ts';
import { InvalidInputError } from '../../common/errors.ts';
import type { Steps } from '../../queue/contract.ts';
import { type Listing, listTasks, storedTasks } from '../../queue/listing.ts';
import type { Counts } from '../../queue/records.ts';
import { type StatusRecord, statusRecordsOf } from '../../queue/status-record.ts';
import type { StoredTask } from '../../queue/task.ts';
import type { Transaction } from '../../queue/transaction.ts';
import { CommandFailure } from '../errors.ts';

const PAGE = 500;

export interface SelectionFlags {
  group?: string;
  all?: boolean;
}

export function expectOneSelection(references: readonly string[], { group, all }: SelectionFlags): void {
  const given = [references.length > 0, group !== undefined, all].filter(Boolean);
  if (given.length !== 1) throw new InvalidInputError('Say which tasks, in one way: their ids, --group or --all.');
}

/** How many tasks of the group, or of the queue, have each status. An unknown group is an error. */
export function* countsOf(tx: Transaction, group: string | undefined): Steps<Counts> {
  const counted = group === undefined ? tx.summary : yield* tx.get('group', group);
  if (counted) return counted.current;
  throw new CommandFailure(`There is no group "${group}". "taskfork metrics" shows the groups.`);
}

export async function expectKnownGroup(client: Client, group: string | undefined): Promise<void> {
  await client.read((tx) => countsOf(tx, group));
}

/** All that match, oldest first, in pages that are each read by themselves, so that memory stays flat. */
export async function* pagesOf(client: Client, filter: Omit<Listing, 'limit'>): AsyncGenerator<StoredTask[]> {
  for (let above: number | undefined = 0; above !== undefined; ) {
    const listing = { ...filter, above, limit: PAGE };
    const page: StoredTask[] = await client.read((tx) => listTasks(tx, listing));
    if (page.length > 0) yield page;
    above = page[PAGE - 1]?.seq;
  }
}

export function readRecords(client: Client, ids: readonly string[]): Promise<StatusRecord[]> {
  return client.read(function* (tx) {
    return yield* statusRecordsOf(tx, yield* storedTasks(tx, ids), { withParams: true });
  });
}
