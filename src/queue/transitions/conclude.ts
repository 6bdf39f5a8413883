import { type ErrorRecord, errorRecord } from '../../common/error-record.ts';
import { type FinalStatus, isFinal } from '../../common/types.ts';
import type { Steps } from '../contract.ts';
import { noteRunEnded } from '../schedules.ts';
import { DEFAULT_STOP, type RunningTask, type StoredTask } from '../task.ts';
import type { Transaction } from '../transaction.ts';
import { releaseEnvironment } from './environments.ts';
import { EXPIRY_LINE, moveTo } from './lines.ts';
import { displace, place } from './place.ts';
import { setStatus } from './status.ts';
import { requestStop } from './stop.ts';

export interface Cancellation {
  message: string;
  signal: NodeJS.Signals;
  grace: number;
}

/** Makes a task final, and follows through to the tasks that depend on it. */
export function* conclude(tx: Transaction, task: StoredTask, status: FinalStatus): Steps {
  yield* makeFinal(tx, task, status);
  // A list and not recursion, because a chain of dependants can be of any length.
  const ended = [task];
  for (const next of ended) {
    if (next.hasDependants) yield* resolveDependants(tx, next, ended);
  }
  if (status === 'failed' && task.failsWith) yield* cancelDispatch(tx, task, task.failsWith);
}

/** Cancels a waiting task, or asks for a running one to be stopped. False if the task had already ended. */
export function* cancel(tx: Transaction, task: StoredTask, { message, signal, grace }: Cancellation): Steps<boolean> {
  if (isFinal(task.status)) return false;
  if (task.claim) {
    requestStop(tx, task as RunningTask, { reason: 'cancel', message, signal, killAt: tx.now + grace });
  } else {
    yield* displace(tx, task);
    task.error = cancelledError(message);
    yield* conclude(tx, task, 'cancelled');
  }
  return true;
}

export function cancelledError(message: string): ErrorRecord {
  return errorRecord('CancelledError', message);
}

export function dependencyError({ id, status }: StoredTask): ErrorRecord {
  return cancelledError(`It was to run after ${id}, which ${status === 'failed' ? 'failed' : 'was cancelled'}.`);
}

function* makeFinal(tx: Transaction, task: StoredTask, status: FinalStatus): Steps {
  const isCompleted = status === 'completed';
  task.completedAt = tx.now;
  task.blockers = undefined;
  yield* setStatus(tx, task, status);
  tx.summary.totals[status]++;
  if (isCompleted) tx.summary.totals.executionTime += tx.now - (task.latest?.startedAt ?? tx.now);
  if (isCompleted && task.keepFor !== undefined) yield* moveTo(tx, task, EXPIRY_LINE, tx.now + task.keepFor);
  if (task.unique !== undefined) {
    tx.put('unique', task.unique, undefined);
    noteRunEnded(tx, task);
  }
  yield* releaseEnvironment(tx, task.context, !isCompleted);
}

function* resolveDependants(tx: Transaction, task: StoredTask, ended: StoredTask[]): Steps {
  task.hasDependants = undefined;
  tx.save(task);
  for (const [key, id] of yield* tx.scan('dependant', { prefix: `${task.id}/` })) {
    tx.put('dependant', key, undefined);
    const dependant = yield* tx.task(id);
    if (!dependant?.blockers) continue;
    if (task.status === 'completed') {
      dependant.blockers--;
      yield* place(tx, dependant);
    } else {
      dependant.error = dependencyError(task);
      yield* makeFinal(tx, dependant, 'cancelled');
      ended.push(dependant);
    }
  }
}

function* cancelDispatch(tx: Transaction, failed: StoredTask, [first, last]: [number, number]): Steps {
  const message = `Task ${failed.id} of its group failed.`;
  const range = { above: first - 1, below: last + 1, newestFirst: false, limit: last - first + 1 };
  for (const task of yield* tx.find({ by: 'seq', filter: {}, ...range })) {
    yield* cancel(tx, task, { message, ...DEFAULT_STOP });
  }
}
