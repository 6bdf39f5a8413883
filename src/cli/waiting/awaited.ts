// The two kinds of thing to wait for: named tasks, and all those of a group or a queue.

import type { Client } from '../../client/client.ts';
import { LENT_TO_AT_ONCE, waitForTasks } from '../../client/waiting.ts';
import { steadyNow } from '../../common/clock.ts';
import { TaskNotFoundError } from '../../common/errors.ts';
import { FINAL_STATUSES, isFinal, STATUSES, type Status, UNFINISHED_STATUSES } from '../../common/types.ts';
import { enclosingAttempt } from '../../process/marker.ts';
import type { Steps } from '../../queue/contract.ts';
import { listTasks, storedTasks } from '../../queue/listing.ts';
import { type Counts, zeroCounts } from '../../queue/records.ts';
import type { StoredTask } from '../../queue/task.ts';
import type { Transaction } from '../../queue/transaction.ts';
import { countsOf, expectKnownGroup, pagesOf } from '../tasks/selection.ts';

export interface Progress {
  counts: Counts;
  /** Some of the tasks that are running. */
  running: StoredTask[];
  isPaused: boolean;
}

export interface Awaited {
  /** Resolves once all have ended. Throws `WaitTimeoutError` at the deadline, which is on `steadyNow()`. */
  untilEnded(deadline: number): Promise<unknown>;
  progress(tx: Transaction): Steps<Progress>;
  /** Those with one of the statuses, in pages. */
  tasks(statuses?: readonly Status[]): AsyncIterable<StoredTask[]>;
}

/** How many running tasks are read for a frame. */
const MAX_RUNNING = 64;

const endedBefore = (since: number, { status, completedAt = 0 }: StoredTask): boolean =>
  isFinal(status) && completedAt < since;

export function namedTasks(client: Client, ids: readonly string[], since: number): Awaited {
  function* current(tx: Transaction): Steps<StoredTask[]> {
    return (yield* storedTasks(tx, ids)).filter((task) => !endedBefore(since, task));
  }
  return {
    untilEnded: (deadline) => waitForTasks(client, ids, deadline - steadyNow()),
    *progress(tx) {
      const tasks = yield* current(tx);
      const counts = zeroCounts();
      for (const { status } of tasks) counts[status]++;
      return {
        counts,
        running: tasks.filter(({ status }) => status === 'processing'),
        isPaused: Boolean(tx.summary.paused),
      };
    },
    async *tasks(statuses = STATUSES) {
      yield (await client.read(current)).filter(({ status }) => statuses.includes(status));
    },
  };
}

/** It works from the queue's own counts and a few tasks at a time, so a group's size does not matter. */
export async function allTasksOf(client: Client, group: string | undefined, since: number): Promise<Awaited> {
  await expectKnownGroup(client, group);
  const ownId = enclosingAttempt()?.id;
  const isAwaited = (task: StoredTask): boolean =>
    task.id !== ownId && task.group === (group ?? task.group) && !endedBefore(since, task);
  const leftOut = await countEndedBefore(client, group, since);

  // The newest is likely to end last, so few rounds are needed. A slot is better lent to the oldest.
  const next = ownId ? { limit: LENT_TO_AT_ONCE } : { limit: 1, newestFirst: true };
  function* nextToAwait(tx: Transaction): Steps<StoredTask[]> {
    const unfinished = (yield* listTasks(tx, { group, statuses: UNFINISHED_STATUSES, ...next })).filter(isAwaited);
    if (unfinished.length > 0) return unfinished;
    // A task has not quite ended until its handler knows.
    const uncopied = (yield* tx.scan('uncopied')).map(([, { id }]) => id);
    return (yield* storedTasks(tx, uncopied)).filter((task) => task.uncopied && isAwaited(task));
  }

  return {
    async untilEnded(deadline) {
      for (let tasks = await client.read(nextToAwait); tasks.length > 0; tasks = await client.read(nextToAwait)) {
        const ids = tasks.map(({ id }) => id);
        await waitForTasks(client, ids, deadline - steadyNow()).catch(unlessCleaned);
      }
    },
    *progress(tx) {
      const counts = { ...(yield* countsOf(tx, group)) };
      for (const status of FINAL_STATUSES) counts[status] = Math.max(counts[status] - leftOut[status], 0);
      const own = ownId ? yield* tx.task(ownId) : undefined;
      if (own && own.group === (group ?? own.group)) counts[own.status]--;
      const running = yield* listTasks(tx, { group, statuses: ['processing'], limit: MAX_RUNNING });
      const isPaused = Boolean(tx.summary.paused || (group !== undefined && (yield* tx.get('group', group))?.paused));
      return { counts, running: running.filter(isAwaited), isPaused };
    },
    async *tasks(statuses) {
      for await (const page of pagesOf(client, { group, statuses })) yield page.filter(isAwaited);
    },
  };
}

async function countEndedBefore(client: Client, group: string | undefined, since: number): Promise<Counts> {
  const counts = zeroCounts();
  if (since === 0) return counts;
  for await (const page of pagesOf(client, { group, statuses: FINAL_STATUSES })) {
    for (const task of page) if (endedBefore(since, task)) counts[task.status]++;
  }
  return counts;
}

function unlessCleaned(error: unknown): void {
  if (!(error instanceof TaskNotFoundError)) throw error;
}
