// When a schedule's occurrences are. Nothing here reads a clock.
import { Cron, CronPattern } from 'croner';
import type { Timing } from '../queue/schedules.ts';

/** An occurrence that is later than this has been missed. */
export const MISSED_AFTER_MS = 90_000;

const HOUR_FIELD_FROM_END = 4;
const HOURS_A_DAY = 24;

const CRON_OPTIONS = {
  mode: '5-or-6-parts',
  // As system cron does: `5/15` is a step, and `0 1,13 * * *` has fixed times, which a clock change does not repeat.
  sloppyRanges: true,
  fixedTimeRule: 'no-wildcard',
} as const;

/** The last answer for each expression and zone. Tasks often share one, and they ask while the queue is locked. */
const answers = new Map<string, { cron: Cron; after: number; next: number }>();

/** The first match after a time, or Infinity. Throws if the expression is not valid. */
export function nextMatch(expression: string, timezone: string, after: number): number {
  const key = `${timezone} ${expression}`;
  const known = answers.get(key);
  if (known && known.after <= after && after < known.next) return known.next;
  const cron = known?.cron ?? new Cron(withHoursListed(expression), { ...CRON_OPTIONS, timezone });
  const next = cron.nextRun(new Date(after))?.getTime() ?? Infinity;
  answers.set(key, { cron, after, next });
  return next;
}

/**
 * A step in the hours names times of day, and so each is written out. As an interval, it would lose its run in the
 * hour that the clocks skip, and run twice in the one that they repeat.
 */
function withHoursListed(expression: string): string {
  const fields = expression.trim().split(/\s+/);
  const position = fields.length - HOUR_FIELD_FROM_END;
  if (!fields[position]?.includes('/')) return expression;
  const hours = new CronPattern(expression, undefined, CRON_OPTIONS).hour.flatMap((isSet, hour) => (isSet ? hour : []));
  return hours.length === HOURS_A_DAY ? expression : fields.with(position, hours.join()).join(' ');
}

/** The first occurrence after a time. A one-off task has no such thing. */
export function occurrenceAfter({ cron, timezone, first = 0, last }: Timing, time: number): number | undefined {
  const next = cron === undefined ? Infinity : nextMatch(cron, timezone, Math.max(time, first - 1));
  return next <= (last ?? Number.MAX_SAFE_INTEGER) ? next : undefined;
}

/** The latest occurrence that is due and has not been missed. */
export function latestOnTime(timing: Timing, now: number): number | undefined {
  let latest: number | undefined;
  let time = occurrenceAfter(timing, now - MISSED_AFTER_MS - 1);
  for (; time !== undefined && time <= now; time = occurrenceAfter(timing, time)) latest = time;
  return latest;
}

interface Step {
  /** The occurrence to run now, if any. */
  run?: number;
  next?: number;
}

/** What to do about an occurrence whose time has come. */
export function step(timing: Timing, due: number, now: number): Step {
  if (now - due <= MISSED_AFTER_MS) return { run: due, next: occurrenceAfter(timing, due) };
  // One run stands for all that are due, so that waking from a long sleep starts no burst.
  const mayRunLate = timing.missed === 'once' && now <= (timing.last ?? Infinity);
  return { run: latestOnTime(timing, now) ?? (mayRunLate ? due : undefined), next: occurrenceAfter(timing, now) };
}

/** The times of the next runs. One that is overdue is in the past. */
export function upcoming(timing: Timing, due: number | undefined, now: number, count: number): number[] {
  const { run, next }: Step = due !== undefined && due <= now ? step(timing, due, now) : { next: due };
  const times = run === undefined ? [] : [run];
  for (let time = next; time !== undefined && times.length < count; time = occurrenceAfter(timing, time)) {
    times.push(time);
  }
  return times;
}
