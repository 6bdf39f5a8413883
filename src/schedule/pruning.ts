import { isFinal } from '../common/types.ts';
import type { Steps } from '../queue/contract.ts';
import { storedTasks } from '../queue/listing.ts';
import type { Site } from '../queue/open.ts';
import type { Transaction } from '../queue/transaction.ts';
import { removeTasks } from '../recording/removal.ts';
import { scheduleAt } from './planning.ts';

const SCHEDULES_AT_ONCE = 100;

/** Removes the runs that these schedules no longer keep, with their logs. */
export async function pruneRuns(site: Site, keys: readonly string[]): Promise<void> {
  for (let start = 0; start < keys.length; start += SCHEDULES_AT_ONCE) {
    function* review(tx: Transaction): Steps<string[]> {
      const ids: string[][] = [];
      for (const key of keys.slice(start, start + SCHEDULES_AT_ONCE)) ids.push(yield* expiredRuns(tx, key));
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
function* expiredRuns(tx: Transaction, key: string): Steps<string[]> {
  const found = yield* scheduleAt(tx, key);
  if (!found) return [];
  const [schedule, { keep, keepRemoved }] = found;
  const runs = yield* storedTasks(tx, schedule.runs);
  if (runs.length < schedule.runs.length) {
    schedule.runs = runs.map(({ id }) => id);
    tx.put('schedule', key, schedule);
  }
  if (schedule.removed && runs.length === 0) tx.put('schedule', key, undefined);

  const finished = runs.filter(({ status }) => isFinal(status)).reverse();
  if (schedule.removed && !keepRemoved) return finished.map(({ id }) => id);
  const spared = ['completed', 'failed'].map((outcome) => finished.find(({ status }) => status === outcome));
  return finished.slice(keep).flatMap((run) => (spared.includes(run) ? [] : run.id));
}
