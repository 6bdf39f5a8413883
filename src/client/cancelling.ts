import { constants } from 'node:os';
import { expectDuration, expectOptions, refuse } from '../common/expect.ts';
import { isFinal } from '../common/types.ts';
import { DEFAULT_STOP, type StoredTask } from '../queue/task.ts';
import type { Operation } from '../queue/transaction.ts';
import { type Cancellation, cancel } from '../queue/transitions/conclude.ts';
import type { Client } from './client.ts';
import { isSettled } from './waiting.ts';

/** The message of a cancel that was asked for, and so has no other reason to give. */
export const CANCELLED_BY_CALLER = 'The task was cancelled.';

export interface CancelOptions {
  /** Sent first. SIGTERM unless given. */
  signal?: NodeJS.Signals;
  /** How long until SIGKILL follows. 5000 unless given. */
  grace?: number;
}

/**
 * Cancels the unfinished among the selected tasks in one step, so that none starts in a slot that another has freed.
 * Resolves to the ids of those, once their processes are gone.
 */
export async function cancelTasks(
  client: Client,
  select: Operation<StoredTask[]>,
  options: CancelOptions = {},
): Promise<string[]> {
  const cancellation = checkCancellation(options);
  const { ids, unsettled } = await client.write(function* (tx) {
    const tasks = (yield* select(tx)).filter(({ status }) => !isFinal(status));
    for (const task of tasks) yield* cancel(tx, task, cancellation);
    tx.mustSync = tasks.length > 0;
    return { ids: tasks.map(({ id }) => id), unsettled: tasks.filter((task) => !isSettled(task)) };
  });

  // The manager does the killing, so a cancel is carried through even if this process ends now.
  await client.poller.until(function* (tx) {
    for (let stopped = unsettled.at(-1); stopped; stopped = unsettled.at(-1)) {
      const task = yield* tx.task(stopped.id);
      // One that has been cleaned or retried meanwhile has ended too.
      if (task?.claims === stopped.claims && (task.claim || task.uncopied)) return undefined;
      unsettled.pop();
    }
    return true;
  });
  return ids;
}

function checkCancellation(options: CancelOptions): Cancellation {
  expectOptions(options, ['signal', 'grace']);
  const { signal = DEFAULT_STOP.signal, grace = DEFAULT_STOP.grace } = options;
  if (!Object.hasOwn(constants.signals, signal))
    refuse('The option "signal"', 'a name such as SIGTERM or SIGINT', signal);
  return { message: CANCELLED_BY_CALLER, signal, grace: expectDuration(grace, 'The option "grace"') };
}
