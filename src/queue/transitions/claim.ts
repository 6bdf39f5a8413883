import type { ProcessId } from '../../process/identity.ts';
import type { ClassOptions } from '../../work/call.ts';
import { isCommand, isScript } from '../../work/reference.ts';
import type { Steps } from '../contract.ts';
import { localize } from '../hosts/localize.ts';
import { loadPayload } from '../payloads.ts';
import { type AttemptId, DEFAULT_RETRY, isAttempt, type RunningTask, type StoredTask } from '../task.ts';
import type { Transaction } from '../transaction.ts';
import { moveTo } from './lines.ts';
import { leaveLock, loadLock, takeLock } from './locks.ts';
import { nextStartable, type Startable } from './next.ts';
import { place } from './place.ts';
import { occupySlot, vacateSlot } from './slots.ts';
import { setStatus } from './status.ts';
import { markUncopied } from './uncopied.ts';

export interface Claimant {
  holder: ProcessId;
  /** An empty log file that it has open. */
  spareLog?: string;
}

/** All that a worker needs to run an attempt. */
export interface Assignment {
  task: RunningTask;
  /** JSON. */
  params: string | undefined;
}

const EARLIER_ATTEMPTS_KEPT = 20;

/** Claims the next task, if it is one for a worker with this key. */
export function* claimNext(tx: Transaction, claimant: Claimant, workerKey: string): Steps<Assignment | undefined> {
  const next = yield* nextStartable(tx, (task) => fitsWorker(task, workerKey));
  return next && (yield* assignmentOf(tx, yield* claim(tx, next, claimant)));
}

export function fitsWorker(task: StoredTask, workerKey: string): boolean {
  return !task.isolate && task.context.workerKey === workerKey;
}

export function* assignmentOf(tx: Transaction, task: RunningTask): Steps<Assignment> {
  return { task: localize(tx.host, task), params: yield* loadPayload(tx, task, 'params') };
}

/** Starts an attempt. From here on it counts, whatever becomes of its holder. */
export function* claim(tx: Transaction, startable: Startable, claimant: Claimant): Steps<RunningTask> {
  const task = beginAttempt(tx, startable, claimant);
  yield* moveTo(tx, task, undefined);
  yield* setStatus(tx, task, 'processing');
  yield* occupySlot(tx, task);
  if (task.lock !== undefined) yield* takeLock(tx, task, task.lock);
  // Syncing would cost more than all else in a reused worker or an HTTP request, and little beside starting a process.
  if (task.isolate || isCommand(task.work)) tx.mustSync = true;
  return task;
}

/** The part of a claim that concerns only the task's own record. */
export function beginAttempt(
  tx: Transaction,
  { task: waiting, slot }: Startable,
  { holder, spareLog }: Claimant,
): RunningTask {
  const task = waiting as RunningTask;
  if (waiting.latest) {
    const error = waiting.latest.error && { ...waiting.latest.error, stack: null, cause: null };
    task.earlier = [...(task.earlier ?? []), { ...waiting.latest, error }].slice(-EARLIER_ATTEMPTS_KEPT);
    task.percent = undefined;
  }
  task.claims++;
  task.attempts++;
  task.claim = { holder, host: tx.host.id, slot, leaseMs: tx.host.leaseMs };
  task.latest = { pid: holder.pid, host: tx.host.name, startedAt: tx.now };
  if (task.repeat && task.attempts === 1) task.occurrenceStartedAt = tx.now;
  if (!task.handler && task.logName === undefined) {
    task.logName = spareLog ?? newLogName(task);
    task.logIsOnLoan = true;
  }
  return task;
}

// A reusable worker passes an empty log on to its next task, so that file must not have a name which this task may use again.
function newLogName({ id, claims, work, isolate }: StoredTask): string {
  return isScript(work) && !isolate ? `${id}.${claims}` : id;
}

/**
 * Applies the options of a class that its worker has just loaded. If its lock is taken, the task goes back to wait,
 * the attempt does not count, and the answer is false.
 */
export function* adoptClassOptions(tx: Transaction, attempt: AttemptId, options: ClassOptions): Steps<boolean> {
  const task = yield* tx.task(attempt.id);
  if (!isAttempt(task, attempt) || task.claim.stop) return false;
  task.unseen = undefined;
  if (options.attempts !== undefined) task.retry ??= { ...DEFAULT_RETRY, attempts: options.attempts };
  tx.save(task);
  if (options.lock === undefined || task.lock !== undefined) return true;

  task.lock = options.lock;
  if ((yield* loadLock(tx, task.lock)).holder === undefined) {
    yield* takeLock(tx, task, task.lock);
    return true;
  }
  const { holder } = task.claim;
  const waiting = yield* release(tx, task);
  waiting.attempts--;
  waiting.latest = waiting.earlier?.pop();
  yield* setStatus(tx, waiting, 'pending');
  markUncopied(tx, waiting, holder);
  yield* place(tx, waiting);
  return false;
}

/** Ends a claim, and frees its slot and lock. */
export function* release(tx: Transaction, task: RunningTask): Steps<StoredTask> {
  yield* vacateSlot(tx, task);
  const released: StoredTask = task;
  released.claim = undefined;
  released.logIsOnLoan = undefined;
  if (released.lock !== undefined) yield* leaveLock(tx, released, released.lock);
  return released;
}

/** Records the process of a command, which is the pid that users see. */
export function* noteCommand(tx: Transaction, attempt: AttemptId, command: ProcessId): Steps {
  const task = yield* tx.task(attempt.id);
  if (!isAttempt(task, attempt)) return;
  task.claim.command = command;
  task.latest.pid = command.pid;
  tx.save(task);
}
