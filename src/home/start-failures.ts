// What this process has seen of managers that could not be started.
import { steadyNow } from '../common/clock.ts';
import { maskPasswords } from '../common/mask.ts';
import type { Home } from './home.ts';

/** A shortage of processes or memory may pass, so a wait rides out this much. */
const PATIENCE_MS = 5000;
/** While something waits, it tries again sooner than this. */
const RECENT_MS = 1000;
const UNRELATED_AFTER_MS = 60_000;

/** Starts that have failed in a row, by the queue's folder. */
const streaks = new Map<string, { since: number; latestAt: number; cause?: string }>();
const warned = new Set<string>();

/** One with no known cause may have been killed on purpose, so it gets a warning only if that goes on. */
export function noteFailedStart(home: Home, cause: string | undefined): void {
  const now = steadyNow();
  const streak = streaks.get(home.queueDir);
  const since = streak && now - streak.latestAt < UNRELATED_AFTER_MS ? streak.since : now;
  streaks.set(home.queueDir, { since, latestAt: now, cause });
  if (warned.has(home.queueDir) || (cause === undefined && now - since < PATIENCE_MS)) return;
  warned.add(home.queueDir);
  process.emitWarning(describe(home, cause), 'TaskforkWarning');
}

export function forgetFailedStarts(home: Home): void {
  streaks.delete(home.queueDir);
}

/** What is wrong, if every start has failed for a while and up to now. */
export function lastingStartFailure(home: Home): string | undefined {
  const streak = streaks.get(home.queueDir);
  if (!streak || streak.latestAt - streak.since < PATIENCE_MS) return undefined;
  return steadyNow() - streak.latestAt < RECENT_MS ? describe(home, streak.cause) : undefined;
}

function describe(home: Home, cause = 'it ended at once'): string {
  const remedy = `Stored tasks are kept, and the next call tries again. See ${home.ownLog}.`;
  return `No manager could be started (${maskPasswords(cause)}). ${remedy}`;
}
