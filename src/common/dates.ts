// Dates as people type them. Date.parse would take 01/02/2030 as January, 30 February as March and a bare day as UTC.
import { InvalidInputError } from './errors.ts';

type Day = [year: number, monthIndex: number, day: number];
type Clock = [hours: number, minutes: number, seconds: number, milliseconds: number];

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const DAYS_AHEAD: Record<string, number> = { yesterday: -1, today: 0, tomorrow: 1 };
const WEEKDAY = /^(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\b,? ?/;
const CLOCK =
  /(?:^|,? (?:at )?|(?<=\d)t)(\d\d?)(?=:| ?[ap]m)(?::(\d\d)(?::(\d\d)(?:[.,](\d+))?)?)? ?([ap]m)? ?(z|utc|gmt|(?:utc|gmt)?[+-]\d\d(?::?\d\d)?)?$/;
const EXAMPLES = 'Write it like 2030-05-17, "2030-05-17 14:30", 2030-05-17T14:30Z, "tomorrow 9am" or 14:30.';
const DAY_MS = 86_400_000;

interface DateOptions {
  /** Which day a time with no date is on: its next occurrence, or its last. */
  looking: 'ahead' | 'back';
  now?: number;
  /** The IANA zone of a date that names none. By default the machine's. */
  timezone?: string;
}

/** A timestamp. A date with no zone is local. Whatever could mean two things is refused. */
export function parseDate(given: string, label: string, { looking, now = Date.now(), timezone }: DateOptions): number {
  const fail = (problem: string): never => {
    throw new InvalidInputError(`${label} is ${JSON.stringify(given)}, which ${problem}`);
  };
  const text = given.trim().toLowerCase().replace(/\s+/g, ' ').replace(WEEKDAY, '');
  if (text === 'now') return now;
  const match = CLOCK.exec(text);
  const dayText = text.slice(0, match?.index);
  const clock = (match ? readClock(match) : ([0, 0, 0, 0] as Clock)) ?? fail(`has no such time of day. ${EXAMPLES}`);
  const offset = match?.[6] === undefined ? undefined : readOffset(match[6]);
  const on = (day: Day): number =>
    offset === undefined ? localTime(day, clock, timezone, fail) : Date.UTC(...day, ...clock) - offset;
  const offsetNow = offset ?? offsetAt(now, timezone);

  if (dayText || !match) {
    const ahead = Object.hasOwn(DAYS_AHEAD, dayText) ? DAYS_AHEAD[dayText] : undefined;
    return on(ahead === undefined ? readDay(dayText, fail) : dayFrom(now, ahead, offsetNow));
  }
  const today = on(dayFrom(now, 0, offsetNow));
  if (looking === 'ahead') return today > now ? today : on(dayFrom(now, 1, offsetNow));
  return today <= now ? today : on(dayFrom(now, -1, offsetNow));
}

function readClock([, hourText, minutes = '0', seconds = '0', fraction = '0', half]: RegExpExecArray):
  | Clock
  | undefined {
  const hour = Number(hourText);
  if ((half ? hour < 1 || hour > 12 : hour > 23) || Number(minutes) > 59 || Number(seconds) > 59) return undefined;
  const hours = half ? (hour % 12) + (half === 'pm' ? 12 : 0) : hour;
  return [hours, Number(minutes), Number(seconds), Number(fraction.padEnd(3, '0').slice(0, 3))];
}

function readOffset(zone: string): number {
  const [, sign, hours = 0, minutes = 0] = /([+-])(\d\d):?(\d\d)?/.exec(zone) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

function readDay(text: string, fail: (problem: string) => never): Day {
  const parts = text.split(/[-/., ]+/).map((part) => part.replace(/(?<=\d)(st|nd|rd|th)$/, ''));
  const yearAt = parts.findIndex((part) => /^\d{4}$/.test(part));
  const [first = '', second = ''] = parts.filter((_, index) => index !== yearAt);
  if (parts.length !== 3 || (yearAt !== 0 && yearAt !== 2)) fail(`is not a date with its whole year. ${EXAMPLES}`);

  const year = Number(parts[yearAt]);
  const readings = [dayOf(year, first, second), yearAt === 2 ? dayOf(year, second, first) : undefined];
  const [day, other] = readings.filter((reading) => reading !== undefined);
  if (!day) return fail(`is not a day of the calendar. ${EXAMPLES}`);
  if (other && other[1] !== day[1]) fail(`could be two days. Write ${isoDay(day)} or ${isoDay(other)}.`);
  return day;
}

function dayOf(year: number, monthText: string, dayText: string): Day | undefined {
  const named = monthText.length >= 3 ? MONTHS.findIndex((name) => name.startsWith(monthText)) : -1;
  const month = /^\d\d?$/.test(monthText) ? Number(monthText) - 1 : named;
  const day: Day = [year, month, Number(dayText)];
  const date = new Date(Date.UTC(...day));
  return /^\d\d?$/.test(dayText) && date.getUTCFullYear() === year && date.getUTCMonth() === month ? day : undefined;
}

function isoDay(day: Day): string {
  return new Date(Date.UTC(...day)).toISOString().slice(0, 10);
}

function dayFrom(now: number, ahead: number, offset: number): Day {
  const date = new Date(now + offset + ahead * DAY_MS);
  return [date.getUTCFullYear(), date.getUTCMonth(), date.getUTCDate()];
}

/** Each takes long to make. */
const offsetFormats = new Map<string, Intl.DateTimeFormat>();

/** How far the zone is ahead of UTC then. Throws for an unknown zone. */
export function offsetAt(time: number, timeZone: string | undefined): number {
  if (timeZone === undefined) return -new Date(time).getTimezoneOffset() * 60_000;
  const format = offsetFormats.get(timeZone) ?? new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  offsetFormats.set(timeZone, format);
  return readOffset(format.format(time));
}

/** Where clocks change, a local time may come twice, or never. */
function localTime(day: Day, clock: Clock, timezone: string | undefined, fail: (problem: string) => never): number {
  const wall = Date.UTC(...day, ...clock);
  const before = offsetAt(wall - DAY_MS, timezone);
  const offsets = new Set([before, offsetAt(wall + DAY_MS, timezone)]);
  const times = [...offsets]
    .filter((offset) => offsetAt(wall - offset, timezone) === offset)
    .map((offset) => wall - offset);
  // Midnight stands for the start of the day, which every day has once.
  if (times.length === 1 || clock.every((part) => part === 0)) return times[0] ?? wall - before;
  if (times.length === 0) return fail('the clocks skip here. Choose another time.');
  return fail(
    `comes twice here as the clocks go back. Write ${times.map((time) => new Date(time).toISOString()).join(' or ')}.`,
  );
}
