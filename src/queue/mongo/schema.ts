import type { Db, IndexDescription } from 'mongodb';
import { StorageError } from '../../common/errors.ts';
import { newId } from '../../common/ids.ts';
import { isDuplicateKey } from '../../mongo/errors.ts';
import { FORMAT_VERSION } from '../contract.ts';

export const HEAD = 'taskfork_head';
export const ROWS = 'taskfork_queue';
export const LOGS = 'taskfork_queue_logs';
export const LEASES = 'taskfork_leases';
export const HEAD_ID = 'head';

/** A write that this acknowledges survives a crash of the server, and a new primary. */
export const DURABLY = { w: 'majority', j: true } as const;

/** MongoDB 5.0, the first to read from a snapshot outside a transaction. */
const LEAST_WIRE_VERSION = 13;
const KEEP_LEASES_MS = 7 * 24 * 60 * 60 * 1000;

/** It holds only the rows that have its first field. */
function index(name: string, ...fields: [string, ...string[]]): IndexDescription {
  const key = Object.fromEntries(fields.map((field) => [field, 1]));
  return { name, key, partialFilterExpression: { [fields[0]]: { $exists: true } } };
}

const INDEXES = [
  index('by_line', 'line', 'rank', 'seq'),
  index('by_group_line', 'group', 'line', 'rank', 'seq'),
  index('by_seq', 'seq'),
  index('by_status', 'status', 'seq'),
  index('by_name', 'name', 'seq'),
  index('by_batch', 'batch', 'seq'),
  index('by_group', 'group', 'status', 'seq'),
  { ...index('by_expiry', 'expiresAt'), expireAfterSeconds: 0 },
];

export async function checkServer(database: Db, shownUrl: string): Promise<void> {
  const { setName, msg, maxWireVersion } = await database.command({ hello: 1 });
  if (maxWireVersion < LEAST_WIRE_VERSION) {
    throw new StorageError(`MongoDB at ${shownUrl} is too old for a queue. Upgrade it to 5.0 or later.`);
  }
  if (setName === undefined && msg !== 'isdbgrid') {
    throw new StorageError(
      `MongoDB at ${shownUrl} is a standalone server, and a queue needs a replica set. One node is enough: restart mongod with --replSet rs0, then run rs.initiate() once in mongosh.`,
    );
  }
}

export function checkFormat(format: number, shownUrl: string): void {
  if (format <= FORMAT_VERSION) return;
  throw new StorageError(
    `The queue at ${shownUrl} has format ${format}, and this taskfork reads up to format ${FORMAT_VERSION}. Upgrade taskfork.`,
  );
}

/** Makes an empty queue. The head comes last, so whoever finds it finds the indexes. Any number may run at once. */
export async function createQueue(database: Db, shownUrl: string): Promise<void> {
  const heads = database.collection<{ _id: string }>(HEAD);
  // In this order, because another process may be creating the queue and filling it just now.
  if ((await database.collection(ROWS).findOne()) && !(await heads.findOne())) {
    throw new StorageError(
      `The queue at ${shownUrl} is damaged: ${HEAD} is empty, and ${ROWS} is not. It has been left as it is. Restore it from a backup, or name another database.`,
    );
  }
  await Promise.all([
    database.collection(ROWS).createIndexes(INDEXES),
    database.collection(LEASES).createIndex({ renewedAt: 1 }, { expireAfterSeconds: KEEP_LEASES_MS / 1000 }),
  ]);
  const head = { _id: HEAD_ID, format: FORMAT_VERSION, epoch: newId(), version: 0, recent: {} };
  await heads.insertOne(head, { writeConcern: DURABLY }).catch((error) => {
    if (!isDuplicateKey(error)) throw error;
  });
}
