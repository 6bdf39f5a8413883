// A stop is stored first and signalled second, so whoever finds the request can finish the job.
import type { Steps } from '../contract.ts';
import { type AttemptId, DEFAULT_STOP, isAttempt, type RunningTask, type StopRequest } from '../task.ts';
import type { Transaction } from '../transaction.ts';

export function requestStop(tx: Transaction, task: RunningTask, request: StopRequest): void {
  const earlier = task.claim.stop;
  // A cancel overrides a timeout, so that the task is not retried, and a later request can only hasten the kill.
  if (earlier && request.reason === 'timeout') return;
  task.claim.stop = { ...request, killAt: Math.min(request.killAt, earlier?.killAt ?? Infinity) };
  tx.save(task);
}

/** When a running attempt times out. */
export function deadlineOf(task: RunningTask): number {
  return task.latest.startedAt + (task.timeout ?? Infinity);
}

/** Requests the stop of an attempt whose time is up, and returns the request that then stands. */
export function* stopIfOverdue(tx: Transaction, attempt: AttemptId): Steps<StopRequest | undefined> {
  const task = yield* tx.task(attempt.id);
  if (!isAttempt(task, attempt)) return undefined;
  if (deadlineOf(task) <= tx.now) {
    const message = `The attempt timed out after ${task.timeout} ms.`;
    requestStop(tx, task, {
      reason: 'timeout',
      message,
      signal: DEFAULT_STOP.signal,
      killAt: tx.now + DEFAULT_STOP.grace,
    });
  }
  return task.claim.stop;
}
