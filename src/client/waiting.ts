import { steadyNow } from '../common/clock.ts';
import { NoManagerError, TaskNotFoundError } from '../common/errors.ts';
import { expectDuration } from '../common/expect.ts';
import { isFinal } from '../common/types.ts';
import type { Home } from '../home/home.ts';
import { lastingStartFailure } from '../home/start-failures.ts';
import { isAlive } from '../process/identity.ts';
import { enclosingAttempt } from '../process/marker.ts';
import type { Steps } from '../queue/contract.ts';
import { type StatusRecord, statusRecordOf } from '../queue/status-record.ts';
import { type AttemptId, isAttempt, type StoredTask } from '../queue/task.ts';
import type { Operation, Transaction } from '../queue/transaction.ts';
import { onlySubmits } from '../queue/transitions/hosts.ts';
import { lendSlot } from '../queue/transitions/slots.ts';
import type { Client } from './client.ts';

export type RecordsById<Result = StatusRecord['result']> = Record<string, StatusRecord<Result>>;

/** A wait ran out of time. The tasks go on. */
export class WaitTimeoutError extends Error {
  override name = 'WaitTimeoutError';
  /** Every awaited task as it was then. */
  declare readonly records: RecordsById;

  constructor(timeout: number, records: RecordsById) {
    const all = Object.values(records);
    const unfinished = all.filter(({ status }) => !isFinal(status));
    const what = all.length === 1 ? `Task ${all[0]?.id} was` : `${unfinished.length} of ${all.length} tasks were`;
    super(`${what} still unfinished after ${timeout} ms. The work goes on: wait again, or cancel it.`);
    // Not enumerable, or an uncaught error would print thousands of records after its message.
    Object.defineProperty(this, 'records', { value: records });
  }
}

const FIRST_PAGE = 2;
const LARGEST_PAGE = 128;
/** How many tasks at a time may use a waiting task's slot. */
export const LENT_TO_AT_ONCE = 32;

/** Final, and its handler knows. */
export function isSettled(task: StoredTask): boolean {
  return isFinal(task.status) && !task.uncopied;
}

export function expectTimeout(timeout: number | undefined): number {
  return timeout === undefined || timeout === Infinity ? Infinity : expectDuration(timeout, 'The timeout');
}

/** The tasks' records, once all are final. Inside a task, they may use that task's slot meanwhile. */
export async function waitForTasks(client: Client, ids: readonly string[], timeout: number): Promise<RecordsById> {
  const deadline = steadyNow() + timeout;
  const attempt = enclosingAttempt();
  const records: StatusRecord[] = [];
  let lentTo: string[] = [];

  function* check(tx: Transaction): Steps<'done' | string[] | undefined> {
    yield* collectSettled(tx, ids, records);
    if (records.length === ids.length) return 'done';
    yield* expectProgress(tx, client.home, ids[records.length] as string);
    return attempt && (yield* borrowersToAdd(tx, attempt, ids.slice(records.length, records.length + LENT_TO_AT_ONCE)));
  }
  const lend = (awaited: string[]): Promise<void> => {
    const done = lentTo;
    lentTo = awaited;
    return client.write((tx) => lendSlot(tx, attempt as AttemptId, awaited, done));
  };

  try {
    for (;;) {
      const answer = await client.poller.until(check, deadline - steadyNow());
      if (answer === 'done') return byId(records);
      if (answer === undefined) break;
      await lend(answer);
    }
  } finally {
    if (lentTo.length > 0) await lend([]);
  }
  const rest = await client.read((tx) => recordsOf(tx, ids.slice(records.length)));
  throw new WaitTimeoutError(timeout, byId([...records, ...rest]));
}

/** As `Poller.until`, for a check that depends on these tasks. Inside a task, they may use its slot meanwhile. */
export async function waitOn<T>(client: Client, ids: string[], check: Operation<T | undefined>): Promise<T> {
  const attempt = enclosingAttempt();
  if (attempt) await client.write((tx) => lendSlot(tx, attempt, ids, []));
  try {
    return (await client.poller.until(function* (tx) {
      const answer = yield* check(tx);
      if (answer === undefined) for (const id of ids) yield* expectProgress(tx, client.home, id);
      return answer;
    })) as T;
  } finally {
    if (attempt) await client.write((tx) => lendSlot(tx, attempt, [], ids));
  }
}

/** Throws if an unsettled task depends on this host's manager, and none can be started. */
export function* expectProgress(tx: Transaction, home: Home, id: string): Steps {
  const failure = lastingStartFailure(home);
  if (failure === undefined) return;
  const { claim, direct } = yield* tx.existingTask(id);
  const goesOn = claim ? claim.host !== tx.host.id || isAlive(claim.holder) : onlySubmits(tx) && !direct;
  if (!goesOn) throw new NoManagerError(failure);
}

/** Inside a task, lets another use that task's slot until the returned function is called. */
export function lendSlotTo(client: Client, id: string): () => void {
  const attempt = enclosingAttempt();
  // If the queue is down, whatever waits for the other task finds that out too.
  const lend = (awaited: string[], done: string[]): unknown =>
    attempt && client.write((tx) => lendSlot(tx, attempt, awaited, done)).catch(() => undefined);
  lend([id], []);
  return () => void lend([], [id]);
}

// In order and never twice, so that waiting for any number of tasks reads each about once.
function* collectSettled(tx: Transaction, ids: readonly string[], records: StatusRecord[]): Steps {
  for (let size = FIRST_PAGE; records.length < ids.length; size = Math.min(size * 2, LARGEST_PAGE)) {
    const page = ids.slice(records.length, records.length + size);
    for (const [index, task] of (yield* tx.tasks(page)).entries()) {
      if (!task) throw new TaskNotFoundError(page[index] as string);
      if (!isSettled(task)) return;
      records.push(yield* statusRecordOf(tx, task, { withParams: true }));
    }
  }
}

/** The awaited tasks, if the attempt has a slot and has not lent it to the first of them. */
function* borrowersToAdd(tx: Transaction, attempt: AttemptId, awaited: string[]): Steps<string[] | undefined> {
  const lentTo = tx.summary.lenders.find(({ id }) => id === attempt.id)?.awaits;
  if (lentTo?.includes(awaited[0] as string)) return undefined;
  const task = yield* tx.task(attempt.id);
  return isAttempt(task, attempt) && task.claim.slot ? awaited : undefined;
}

function* recordsOf(tx: Transaction, ids: readonly string[]): Steps<StatusRecord[]> {
  const records: StatusRecord[] = [];
  yield* tx.tasks(ids);
  for (const id of ids) records.push(yield* statusRecordOf(tx, yield* tx.existingTask(id), { withParams: true }));
  return records;
}

function byId(records: StatusRecord[]): RecordsById {
  const map: RecordsById = {};
  for (const record of records) map[record.id] = record;
  return map;
}
