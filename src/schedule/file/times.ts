// Checks the keys that say when a task runs.
import { offsetAt, parseDate } from '../../common/dates.ts';
import { InvalidInputError, messageOf } from '../../common/errors.ts';
import { expectTime, refuse } from '../../common/expect.ts';
import type { Timing } from '../../queue/schedules.ts';
import { MISSED_AFTER_MS, nextMatch } from '../timing.ts';
import { at, type KeyPath, Mistake } from './mistake.ts';
import type { CheckedTask } from './schema.ts';

export function timingOf(task: CheckedTask, path: KeyPath, fileTimezone: string): Timing {
  const { cronExpression, firstExecution, lastExecution, missed } = task;
  const timezone = at([...path, 'timezone'], () => checkTimezone(task.timezone)) ?? fileTimezone;
  const cron = at([...path, 'cronExpression'], () => checkCron(cronExpression, timezone));
  const first = at([...path, 'firstExecution'], () => checkDate(firstExecution, timezone, '00:00'));
  const last = at([...path, 'lastExecution'], () => checkDate(lastExecution, timezone, '23:59:59.999'));
  if ((first ?? 0) > (last ?? Infinity))
    throw new Mistake([...path, 'lastExecution'], 'It must not be before firstExecution.');
  return { cron, timezone, first, last, missed: missed ?? 'once' };
}

export function checkTimezone(timeZone: string | null | undefined): string | undefined {
  if (timeZone === null || timeZone === undefined) return undefined;
  try {
    offsetAt(0, timeZone);
    return timeZone;
  } catch {
    return refuse('It', 'an IANA time zone such as Europe/Berlin or UTC', timeZone);
  }
}

const CRON_FORMS = 'five fields, six with seconds first, or a nickname such as @daily';

function checkCron(given: string | null | undefined, timezone: string): string | undefined {
  if (given === undefined) return undefined;
  // Not taken as absent, which would run the task at once.
  const expression = given?.trim().replace(/\s+/g, ' ') ?? '';
  // The library would take a date too.
  if (!/^(@\w+|[^ :]+( [^ :]+){4,5})$/.test(expression)) refuse('It', CRON_FORMS, expression);
  let next: number;
  try {
    next = nextMatch(expression, timezone, Date.now() - MISSED_AFTER_MS - 1);
  } catch (error) {
    throw new InvalidInputError(`It must be a cron expression. ${messageOf(error).replace(/^CronPattern: /, '')}`);
  }
  return next < Infinity ? expression : refuse('It', 'a cron expression with a day that exists', expression);
}

function checkDate(given: CheckedTask['firstExecution'], timezone: string, defaultClock: string): number | undefined {
  if (given === null || given === undefined) return undefined;
  if (typeof given !== 'string') return Math.round(expectTime(given, 'It'));
  // "Tomorrow" would move on each time that the file is read.
  if (!/(?<![+\d])\d{4}/.test(given))
    refuse('It', 'a date with its year, such as 2030-05-17 or 2030-05-17 14:30', given);
  const options = { looking: 'ahead', timezone } as const;
  const time = parseDate(given, 'It', options);
  if (time < 0) refuse('It', 'a date from 1970 on', given);
  return /:|[ap]m\b/i.test(given) || defaultClock === '00:00'
    ? time
    : parseDate(`${given} ${defaultClock}`, 'It', options);
}
