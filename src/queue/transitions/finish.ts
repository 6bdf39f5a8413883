import { errorRecord } from '../../common/error-record.ts';
import type { ProcessId } from '../../process/identity.ts';
import type { Outcome } from '../../work/outcome.ts';
import type { Steps } from '../contract.ts';
import { storePayload } from '../payloads.ts';
import { noteFollowUp } from '../schedules.ts';
import { statusRecordOf } from '../status-record.ts';
import {
  type AttemptId,
  isAttempt,
  maxAttemptsOf,
  type RetryPolicy,
  type RunningTask,
  type StopRequest,
  type StoredTask,
  type TaskSpec,
} from '../task.ts';
import type { Transaction } from '../transaction.ts';
import { release } from './claim.ts';
import { cancelledError, conclude } from './conclude.ts';
import { place } from './place.ts';
import { setStatus } from './status.ts';
import { submitFollowUp } from './submit.ts';
import { markUncopied } from './uncopied.ts';

/** What the holder of a claim reports. */
export interface Report extends AttemptId {
  outcome: Outcome;
  /** Nothing was printed, so the worker would like its log file back. */
  logIsEmpty?: boolean;
}

/**
 * Ends an attempt for its holder. The answer is `undefined`, and nothing changes, if the claim is gone or a stop has
 * been requested: a stopped attempt ends only when its processes are gone, with `finishDead`.
 */
export function* finish(tx: Transaction, report: Report): Steps<StoredTask | undefined> {
  const task = yield* tx.task(report.id);
  if (!isAttempt(task, report) || task.claim.stop) return undefined;
  const { holder } = task.claim;
  if (returnedLog(task, report)) task.logName = undefined;
  yield* settle(tx, task, report.outcome);
  markUncopied(tx, task, holder);
  return task;
}

/** The name of the log file that goes back to the worker with this report. */
export function returnedLog({ logName, logIsOnLoan }: StoredTask, { logIsEmpty }: Report): string | undefined {
  return logIsEmpty && logIsOnLoan ? logName : undefined;
}

/** Ends an attempt whose processes are all gone. The copier undertakes to tell its handler. */
export function* finishDead(
  tx: Transaction,
  attempt: AttemptId,
  outcome: Outcome,
  copier?: ProcessId,
): Steps<StoredTask | undefined> {
  const task = yield* tx.task(attempt.id);
  if (!isAttempt(task, attempt)) return undefined;
  yield* settle(tx, task, task.claim.stop ? stoppedOutcome(task.claim.stop, outcome) : outcome);
  markUncopied(tx, task, copier);
  return task;
}

function stoppedOutcome({ reason, message }: StopRequest, { exitCode, signal, warning }: Outcome): Outcome {
  const error = reason === 'cancel' ? cancelledError(message) : errorRecord('TimeoutError', message);
  return { error, exitCode, signal, warning };
}

function* settle(tx: Transaction, running: RunningTask, outcome: Outcome): Steps {
  const { error, exitCode, signal, permanent } = outcome;
  const isCancelled = running.claim.stop?.reason === 'cancel';
  const { pid, host, startedAt } = running.latest;
  running.latest = { pid, host, startedAt, endedAt: tx.now, exitCode, signal, error };
  const task = yield* release(tx, running);
  task.error = error;
  task.warning = outcome.warning ?? task.warning;
  storePayload(tx, task, 'result', outcome.result);

  if (isCancelled) return yield* conclude(tx, task, 'cancelled');
  if (error && !permanent && task.attempts < maxAttemptsOf(task)) {
    countRetry(tx, task);
    return yield* runAgain(tx, task, 'retrying', tx.now + retryDelay(task.retry as RetryPolicy, task.attempts));
  }

  if (task.repeat) task.occurrences = (task.occurrences ?? 0) + 1;
  if (error && task.onFailure) yield* queueOnFailure(tx, task, task.onFailure);
  if (task.repeat && !permanent && task.occurrences !== task.repeat.times) {
    task.attempts = 0;
    // Never in the past, so that missed occurrences collapse into one.
    const runAt = Math.max(tx.now, (task.occurrenceStartedAt as number) + task.repeat.every);
    return yield* runAgain(tx, task, 'pending', runAt);
  }
  if (!error) task.percent = 100;
  yield* conclude(tx, task, error ? 'failed' : 'completed');
}

export function countRetry(tx: Transaction, task: StoredTask): void {
  if (!task.wasRetried) tx.summary.totals.retried++;
  task.wasRetried = true;
}

const LONGEST_RETRY_DELAY_MS = 365 * 24 * 60 * 60 * 1000;

function retryDelay({ delay, multiplier, maxDelay = LONGEST_RETRY_DELAY_MS }: RetryPolicy, failures: number): number {
  return delay === 0 ? 0 : Math.min(Math.round(delay * multiplier ** (failures - 1)), maxDelay);
}

function* runAgain(tx: Transaction, task: StoredTask, status: 'pending' | 'retrying', runAt: number): Steps {
  task.runAt = runAt;
  yield* setStatus(tx, task, status);
  yield* place(tx, task);
  // With no delay, the same transaction may claim it again.
  tx.announceAsItIs(task);
}

function* queueOnFailure(tx: Transaction, task: StoredTask, spec: TaskSpec): Steps {
  if (spec.unique !== undefined && (yield* tx.get('unique', spec.unique))) return;
  const record = yield* statusRecordOf(tx, { ...task, status: 'failed', completedAt: tx.now }, { withParams: true });
  // The failed task still holds the environment that the two share.
  const params = spec.params ?? JSON.stringify(record);
  yield* noteFollowUp(tx, task, yield* submitFollowUp(tx, { ...spec, root: task.root, params }));
}
