// A listing has no limit, so it is written out a page at a time.
import type { Client } from '../../client/client.ts';
import { encodeTaskqRecord, LAST_FAILURE_KEY, taskqOptionsOf } from '../../delivery/taskq-record.ts';
import type { Steps } from '../../queue/contract.ts';
import { loadPayload } from '../../queue/payloads.ts';
import { statusRecordOf } from '../../queue/status-record.ts';
import type { StoredTask } from '../../queue/task.ts';
import type { Transaction } from '../../queue/transaction.ts';
import { getValue } from '../../queue/transitions/values.ts';
import { unfinishedIn } from './channels.ts';

const PAGE = 500;
/** A page ends early at this length, since each task can hold megabytes of data. */
const PAGE_LENGTH = 1024 * 1024;

/** Pieces of JSON text. */
type Pieces = AsyncGenerator<string>;

/** `{ channel: { id: record } }`. With `skipEmpty`, only the channels that have a task. */
export async function* listChannels(client: Client, channels: string[], skipEmpty: boolean): Pieces {
  let separator = '';
  yield '{';
  for (const channel of channels) {
    const pieces = listChannel(client, channel);
    const { value: first } = await pieces.next();
    if (skipEmpty && first === '{}') continue;
    yield `${separator}${JSON.stringify(channel)}:${first}`;
    yield* pieces;
    separator = ',';
  }
  yield '}';
}

/** `{ id: record }` */
export async function* listChannel(client: Client, channel: string): Pieces {
  let separator = '{';
  for (let above: number | undefined = 0; above !== undefined; ) {
    const page: Entries = await client.read((tx) => readEntries(tx, channel, above as number));
    above = page.above;
    if (page.entries.length === 0) continue;
    yield separator + page.entries.join(',');
    separator = ',';
    // Reading is synchronous, and other requests must get their turn.
    await new Promise(setImmediate);
  }
  yield separator === '{' ? '{}' : '}';
}

export async function* inEnvelope(data: Pieces): Pieces {
  yield '{"status":true,"data":';
  yield* data;
  yield ',"errors":{}}';
}

interface Entries {
  entries: string[];
  above: number | undefined;
}

function* readEntries(tx: Transaction, channel: string, after: number): Steps<Entries> {
  const { tasks, above } = yield* unfinishedIn(tx, channel, after, PAGE);
  const entries: string[] = [];
  let length = 0;
  for (const task of tasks) {
    const entry = yield* entryOf(tx, task);
    entries.push(entry);
    length += entry.length;
    if (length > PAGE_LENGTH) return { entries, above: task.seq };
  }
  return { entries, above };
}

function* entryOf(tx: Transaction, task: StoredTask): Steps<string> {
  const lastFailure = task.hasValues && (yield* getValue(tx, task.id, LAST_FAILURE_KEY));
  const record = yield* statusRecordOf(tx, task);
  const data = yield* loadPayload(tx, task, 'params');
  return `"${task.id}":${encodeTaskqRecord(record, data, taskqOptionsOf(task), lastFailure && JSON.parse(lastFailure))}`;
}
