// Where a schedule stands after its file has been read again. Nothing here touches the queue.
import type { Definition, Schedule, Timing } from '../queue/schedules.ts';
import { latestOnTime, occurrenceAfter } from './timing.ts';

/** Where a new schedule begins. System cron calls a moment after the minute, so `run` counts what has just been due. */
export type Beginning = 'now' | 'just-due';

/** The schedule with a new definition, and with its history. */
export function redefined(file: string, definition: Definition, stored: Schedule | undefined): Schedule {
  const { armedFor, next, planned, dueKey, runs = [], followUps, awaited } = stored ?? {};
  return { ...definition, file, armedFor, next, planned, dueKey, runs, followUps, awaited };
}

/** The schedule with its next occurrence, which stays as it is unless its timing has changed. */
export function armed(schedule: Schedule, now: number, beginning: Beginning): Schedule {
  const { timing, armedFor } = schedule;
  if (armedFor && isSame(timing, armedFor, ['cron', 'timezone', 'first', 'last'])) return schedule;
  const next = timing.cron === undefined ? onlyOccurrence(schedule, now) : firstOccurrence(schedule, now, beginning);
  return { ...schedule, armedFor: timing, next };
}

function onlyOccurrence({ timing, armedFor, planned }: Schedule, now: number): number | undefined {
  const { first, last = Infinity } = timing;
  // One that has had its run gets another only from a new firstExecution.
  const isSpent = planned !== undefined && armedFor?.cron === undefined && (first ?? 0) <= planned;
  const time = first ?? now;
  return isSpent || time > last ? undefined : time;
}

function firstOccurrence(schedule: Schedule, now: number, beginning: Beginning): number | undefined {
  const { timing, armedFor, next, planned = 0 } = schedule;
  // New bounds alone do not drop an occurrence that is waiting.
  const waiting = armedFor && isSame(timing, armedFor, ['cron', 'timezone']) ? next : undefined;
  const from = Math.min(waiting ?? now, (beginning === 'just-due' && latestOnTime(timing, now)) || now);
  return occurrenceAfter(timing, Math.max(from - 1, planned));
}

function isSame(a: Timing, b: Timing, fields: (keyof Timing)[]): boolean {
  return fields.every((field) => a[field] === b[field]);
}
