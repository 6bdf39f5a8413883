import { expectInteger, expectKey, expectOptions, refuse } from '../common/expect.ts';
import { STATUSES, type Status } from '../common/types.ts';
import { listTasks } from '../queue/listing.ts';
import { type StatusRecord, statusRecordsOf } from '../queue/status-record.ts';
import type { StoredTask } from '../queue/task.ts';
import type { Operation } from '../queue/transaction.ts';
import type { Client } from './client.ts';

export interface ListOptions {
  status?: Status | readonly Status[];
  group?: string;
  batch?: string;
  name?: string;
  /** 100 unless given. */
  limit?: number;
  /** An id: only tasks that were submitted before that one. */
  before?: string;
}

export function expectStatuses(given: unknown): Status[] {
  const statuses: Status[] = Array.isArray(given) ? given : [given];
  for (const status of statuses)
    if (!STATUSES.includes(status)) refuse('The status', `one of ${STATUSES.join(', ')}`, status);
  return [...new Set(statuses)];
}

/** Status records, newest first. */
export function listRecords(client: Client, options: ListOptions): Promise<StatusRecord[]> {
  const select = selectListed(options);
  return client.read(function* (tx) {
    return yield* statusRecordsOf(tx, yield* select(tx));
  });
}

/** Checks the options, and gives the operation that finds their tasks. */
export function selectListed(options: ListOptions): Operation<StoredTask[]> {
  expectOptions(options, ['status', 'group', 'batch', 'name', 'limit', 'before']);
  const { status, limit = 100, before, ...filter } = options;
  for (const [name, value] of Object.entries({ ...filter, before }))
    if (value !== undefined) expectKey(value, `The option "${name}"`);
  const listing = {
    ...filter,
    statuses: status === undefined ? undefined : expectStatuses(status),
    limit: limit === Infinity ? undefined : expectInteger(limit, 'The option "limit"', 1),
    newestFirst: true,
  };
  return function* (tx) {
    const below = before === undefined ? undefined : (yield* tx.existingTask(before)).seq;
    return yield* listTasks(tx, { ...listing, below });
  };
}
