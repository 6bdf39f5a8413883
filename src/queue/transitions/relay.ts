// When a plain task succeeds and the one behind it is plain too, the hand-over has nothing to decide. So a worker can
// work out its next assignment alone, note what it did, and leave the transitions for later.
import type { Steps } from '../contract.ts';
import type { Claim, RunningTask, StoredTask } from '../task.ts';
import type { Transaction } from '../transaction.ts';
import { assignmentOf, beginAttempt, claim, fitsWorker } from './claim.ts';
import { finish, type Report, returnedLog } from './finish.ts';
import { type HandedOver, type HandOver, markRush } from './hand-over.ts';

/** A hand-over that has happened. */
export interface Relay {
  at: number;
  report: Report;
  /** The task that was claimed. */
  next: string;
}

/** Whether a task's start and its success change nothing for any other task. */
function isPlain({ lock, repeat, hasDependants }: StoredTask): boolean {
  return lock === undefined && !repeat && !hasDependants;
}

/** What `handOver` would give, if `waiting` is at the front of the line that `running` came from. It changes nothing. */
export function* foresee(
  view: Transaction,
  { report, holder, workerKey }: HandOver,
  running: RunningTask,
  waiting: StoredTask,
): Steps<HandedOver | undefined> {
  const { slot } = running.claim;
  if (report.id !== running.id || report.outcome.error || slot?.of === 'lender') return undefined;
  if (!workerKey || !fitsWorker(waiting, workerKey) || !isPlain(running) || !isPlain(waiting)) return undefined;
  const spareLog = returnedLog(running, report);
  // A copy by spreading would be several times slower to add fields to.
  const task = beginAttempt(view, { task: Object.assign({}, waiting), slot }, { holder, spareLog });
  return { isFinished: true, spareLog, next: yield* assignmentOf(view, task) };
}

/** Runs the transitions of these hand-overs, each at its own time. */
export function* replay(tx: Transaction, relays: readonly Relay[]): Steps {
  yield* tx.tasks(relays.map(({ next }) => next));
  for (const { at, report, next } of relays) {
    tx.now = at;
    const running = (yield* tx.existingTask(report.id)) as RunningTask;
    const { holder, slot } = running.claim as Claim;
    const spareLog = returnedLog(running, report);
    yield* finish(tx, report);

    const task = yield* tx.existingTask(next);
    markRush(tx, task);
    tx.announceAsItIs(yield* claim(tx, { task, slot }, { holder, spareLog }));
  }
}
