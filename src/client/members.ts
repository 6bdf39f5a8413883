// Calls on all the tasks of a group or a batch.
import { steadyNow } from '../common/clock.ts';
import { InvalidInputError } from '../common/errors.ts';
import { UNFINISHED_STATUSES } from '../common/types.ts';
import type { Steps } from '../queue/contract.ts';
import { listTasks } from '../queue/listing.ts';
import type { StoredTask } from '../queue/task.ts';
import type { Transaction } from '../queue/transaction.ts';
import { type CancelOptions, cancelTasks } from './cancelling.ts';
import type { Client } from './client.ts';
import { type RecordsById, WaitTimeoutError, waitForTasks } from './waiting.ts';

type Members = { group: string; batch?: undefined } | { batch: string; group?: undefined };

/** Also waits for the tasks that join meanwhile. */
export async function waitForMembers(client: Client, members: Members, timeout: number): Promise<RecordsById> {
  const deadline = steadyNow() + timeout;
  const records: RecordsById = {};
  await client.read((tx) => checkExists(tx, members));
  for (let above = 0; ; ) {
    const tasks: StoredTask[] = await client.read((tx) => listTasks(tx, { ...members, above }));
    if (tasks.length === 0) return records;
    above = (tasks.at(-1) as StoredTask).seq;
    try {
      Object.assign(
        records,
        await waitForTasks(
          client,
          tasks.map(({ id }) => id),
          deadline - steadyNow(),
        ),
      );
    } catch (error) {
      throw error instanceof WaitTimeoutError ? new WaitTimeoutError(timeout, { ...records, ...error.records }) : error;
    }
  }
}

export async function cancelMembers(client: Client, members: Members, options?: CancelOptions): Promise<boolean> {
  function* unfinished(tx: Transaction): Steps<StoredTask[]> {
    yield* checkExists(tx, members);
    return yield* listTasks(tx, { ...members, statuses: UNFINISHED_STATUSES });
  }
  await cancelTasks(client, unfinished, options);
  const ended = await client.read((tx) => listTasks(tx, { ...members, statuses: ['completed', 'failed'], limit: 1 }));
  return ended.length === 0;
}

function* checkExists(tx: Transaction, { group, batch }: Members): Steps {
  const found = group === undefined ? (yield* listTasks(tx, { batch, limit: 1 }))[0] : yield* tx.get('group', group);
  if (found) return;
  const what = group === undefined ? `batch "${batch}"` : `group "${group}"`;
  throw new InvalidInputError(`There is no ${what}. Check its spelling, and that its tasks have been dispatched.`);
}
