import type { ProcessId } from '../../process/identity.ts';
import type { Steps } from '../contract.ts';
import type { StoredTask } from '../task.ts';
import { timingsOf } from '../timings.ts';
import type { Transaction } from '../transaction.ts';
import { type Assignment, assignmentOf, claim, fitsWorker } from './claim.ts';
import { finish, type Report, returnedLog } from './finish.ts';
import { nextStartable } from './next.ts';

export interface HandOver {
  report: Report;
  holder: ProcessId;
  /** Absent if the worker wants no further task now. */
  workerKey?: string;
  /** Its tasks take far less time than a transaction, so a second worker on their line would only get in its way. */
  isRushing: boolean;
}

export interface HandedOver {
  /** False if the attempt has been asked to stop, or has lost its claim. */
  isFinished: boolean;
  /** The log file that the worker has back. */
  spareLog?: string;
  next?: Assignment;
}

/** Finishes a worker's attempt and claims its next, so that the slot passes on in one transaction. */
export function* handOver(tx: Transaction, { report, holder, workerKey, isRushing }: HandOver): Steps<HandedOver> {
  const { summary } = tx;
  if (summary.rush?.task === report.id) summary.rush = undefined;
  const running = yield* tx.task(report.id);
  const spareLog = running && returnedLog(running, report);
  if (!(yield* finish(tx, report))) return { isFinished: false };

  const startable = workerKey && (yield* nextStartable(tx, (task) => fitsWorker(task, workerKey)));
  if (!startable) return { isFinished: true, spareLog };

  if (isRushing) markRush(tx, startable.task);
  tx.isRoutine = true;
  return {
    isFinished: true,
    spareLog,
    next: yield* assignmentOf(tx, yield* claim(tx, startable, { holder, spareLog })),
  };
}

/** Leaves the task's line to the worker that is about to claim it. */
export function markRush(tx: Transaction, { id, line }: StoredTask): void {
  tx.summary.rush = { task: id, line: line as string, host: tx.host.id, until: tx.now + timingsOf(tx.host).rushMs };
}

/** For a view that lacks the latest hand-overs of a rush which is known to be going on. */
export function prolongRush({ summary, now, host }: Transaction): void {
  if (summary.rush) summary.rush.until = now + timingsOf(host).rushMs;
}
