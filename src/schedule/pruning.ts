import { isFinal } from '../common/types.ts';
import type { Steps } from '../queue/contract.ts';
import { storedTasks } from '../queue/listing.ts';
import type { Site } from '../queue/open.ts';
import { isGone, type Schedule, type ScheduleFile } from '../queue/schedules.ts';
import type { StoredTask } from '../queue/task.ts';
import type { Transaction } from '../queue/transaction.ts';
import { removeTasks } from '../recording/removal.ts';
import { scheduleAt } from './planning.ts';
import { MISSED_AFTER_MS } from './timing.ts';

const SCHEDULES_AT_ONCE = 100;
/** A caller that has not reported a run this long after its end has probably been killed. */
const AWAITED_FOR_MS = 10 * 60 * 1000;

/** Keeps a run from being pruned until it is given to `pruneRuns` as reported. */
export function* keepUntilReported(tx: Transaction, key: string, id: string): Steps {
  const schedule = (yield* tx.get('schedule', key)) as Schedule;
  schedule.awaited = [...(schedule.awaited ?? []), id];
  tx.put('schedule', key, schedule);
}

/** Removes the runs and `onFailure` tasks that these schedules no longer keep, with their logs. */
export async function pruneRuns(site: Site, keys: readonly string[], reported = new Set<string>()): Promise<void> {
  for (let start = 0; start < keys.length; start += SCHEDULES_AT_ONCE) {
    function* review(tx: Transaction): Steps<string[]> {
      const ids: string[][] = [];
      for (const key of keys.slice(start, start + SCHEDULES_AT_ONCE)) ids.push(yield* expiredRuns(tx, key, reported));
      return ids.flat();
    }
    const expired = await site.queue.write(review);
    if (expired.length === 0) continue;
    await removeTasks(site, expired);
    // A schedule forgets a run only once it is gone, so a kill in between strands nothing.
    await site.queue.write(review);
  }
}

/** Forgets the runs that are gone, and returns those that should go. */
function* expiredRuns(tx: Transaction, key: string, reported: Set<string>): Steps<string[]> {
  const found = yield* scheduleAt(tx, key);
  if (!found) return [];
  const [schedule, file] = found;
  const awaited = yield* stillAwaited(tx, schedule, reported);
  if (awaited.length !== (schedule.awaited?.length ?? 0)) tx.put('schedule', key, Object.assign(schedule, { awaited }));
  const expired: string[][] = [];
  // Each kind is counted by itself, so that alerts push no run out of the history.
  for (const kind of ['runs', 'followUps'] as const) {
    const ids = schedule[kind] ?? [];
    const tasks = yield* storedTasks(tx, ids);
    if (tasks.length < ids.length) {
      schedule[kind] = tasks.map(({ id }) => id);
      tx.put('schedule', key, schedule);
    }
    expired.push(notKept(tasks, schedule, file));
  }
  if (isGone(schedule) && !couldRepeat(schedule, tx.now)) tx.put('schedule', key, undefined);
  return expired.flat().filter((id) => !awaited.includes(id));
}

/** Whether the task would run an occurrence a second time, if it were forgotten and then put back into its file. */
function couldRepeat({ timing, planned }: Schedule, now: number): boolean {
  return planned !== undefined && (timing.cron === undefined || now - planned <= MISSED_AFTER_MS);
}

function* stillAwaited(tx: Transaction, { awaited = [] }: Schedule, reported: Set<string>): Steps<string[]> {
  const tasks = yield* storedTasks(tx, awaited);
  return tasks.flatMap(({ id, completedAt = tx.now }) =>
    reported.has(id) || tx.now - completedAt > AWAITED_FOR_MS ? [] : id,
  );
}

function notKept(tasks: StoredTask[], { removed }: Schedule, { keep, keepRemoved }: ScheduleFile): string[] {
  const finished = tasks.filter(({ status }) => isFinal(status)).reverse();
  if (removed && !keepRemoved) return finished.map(({ id }) => id);
  const spared = ['completed', 'failed'].map((outcome) => finished.find(({ status }) => status === outcome));
  return finished.slice(keep).flatMap((task) => (spared.includes(task) ? [] : task.id));
}
