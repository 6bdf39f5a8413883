// The transitions that turn occurrences into tasks. Moving a schedule on and storing its task are one step, so each
// occurrence runs once, whoever plans it.
import type { Steps } from '../queue/contract.ts';
import { type Owner, runTag, type Schedule, type ScheduleFile, scheduleKey, timeOfDueKey } from '../queue/schedules.ts';
import { DEFAULT_STOP, type StoredTask, type TaskSpec } from '../queue/task.ts';
import type { Transaction } from '../queue/transaction.ts';
import { cancel } from '../queue/transitions/conclude.ts';
import { submitFollowUp } from '../queue/transitions/submit.ts';
import { saveSchedule } from './storing.ts';
import { step } from './timing.ts';

const DUE_AT_ONCE = 100;

export function* scheduleAt(tx: Transaction, key: string): Steps<[Schedule, ScheduleFile] | undefined> {
  const schedule = yield* tx.get('schedule', key);
  return schedule && [schedule, (yield* tx.get('scheduleFile', schedule.file)) as ScheduleFile];
}

/** Plans the started schedules that are due. Returns the keys of those whose run has just ended. */
export function* planStarted(tx: Transaction): Steps<string[]> {
  const ended: string[] = [];
  for (const [dueKey, key] of yield* tx.scan('scheduleDue', { limit: DUE_AT_ONCE })) {
    if (timeOfDueKey(dueKey) > tx.now) break;
    tx.put('scheduleDue', dueKey, undefined);
    const found = yield* scheduleAt(tx, key);
    if (!found) continue;
    const [schedule, file] = found;
    if (dueKey !== schedule.dueKey) ended.push(key);
    if (!file.startedBy || !isDue(schedule, tx.now)) continue;
    // The end of that run brings the schedule back here.
    if (yield* unfinishedRun(tx, schedule)) saveSchedule(tx, file, schedule, { isWaiting: true });
    else yield* planNext(tx, file, schedule, file.startedBy);
  }
  return ended;
}

export function isDue({ next = Infinity, removed }: Schedule, time: number): boolean {
  return !removed && next <= time;
}

export function* unfinishedRun(tx: Transaction, schedule: Schedule): Steps<string | undefined> {
  return yield* tx.get('unique', tagOf(schedule));
}

/** Moves a schedule that is due and has no unfinished run past its occurrence. Returns the run, unless it was skipped. */
export function* planNext(
  tx: Transaction,
  file: ScheduleFile,
  schedule: Schedule,
  owner: Owner,
): Steps<StoredTask | undefined> {
  const due = schedule.next as number;
  const { run, next } = step(schedule.timing, due, tx.now);
  Object.assign(schedule, { next, planned: run ?? due });
  if (run !== undefined) return yield* addRun(tx, file, schedule, owner, run);
  saveSchedule(tx, file, schedule);
  return undefined;
}

/** `template` is what to run, where that is not what the stored file says. */
export function* addRun(
  tx: Transaction,
  file: ScheduleFile,
  schedule: Schedule,
  owner: Owner,
  dueAt: number,
  template: TaskSpec = { ...schedule.spec, root: file.root },
): Steps<StoredTask> {
  const spec = { ...structuredClone(template), tag: tagOf(schedule), unique: tagOf(schedule) };
  Object.assign(spec.context, owner);
  if (spec.onFailure) Object.assign(spec.onFailure.context, owner);
  const task = yield* submitFollowUp(tx, spec);
  tx.save(Object.assign(task, { runAt: dueAt }));
  schedule.runs.push(task.id);
  saveSchedule(tx, file, schedule);
  tx.mustSync = true;
  return task;
}

/** Cancels a run that has made no attempt, and makes its occurrence due again. */
export function* takeBack(tx: Transaction, task: StoredTask, key: string): Steps {
  yield* cancel(tx, task, { message: 'Its lock was held, so it was left for the next pass.', ...DEFAULT_STOP });
  // No user has cancelled anything.
  tx.summary.totals.cancelled--;
  const [schedule, file] = (yield* scheduleAt(tx, key)) as [Schedule, ScheduleFile];
  saveSchedule(tx, file, Object.assign(schedule, { next: task.runAt, planned: task.runAt - 1 }));
}

const tagOf = ({ file, identifier }: Schedule): string => runTag(scheduleKey(file, identifier));
