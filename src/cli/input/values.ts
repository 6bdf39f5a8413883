// Parsers for the values of options. Each takes the option's name, for its message, and gives what commander calls.

import { parseDate } from '../../common/dates.ts';
import { clearerDuration, readDuration } from '../../common/durations.ts';
import { refuse } from '../../common/expect.ts';

export type Parser<T> = (text: string) => T;

export function duration(label: string): Parser<number> {
  const expected = 'a duration with its unit (500ms, 30s, 5m, 2h or 7d)';
  return (text) => readDuration(text) ?? refuse(label, clearerDuration(text) ?? expected, text);
}

export function wholeNumber(label: string, minimum = 0): Parser<number> {
  return (text) =>
    /^\d{1,15}$/.test(text) && Number(text) >= minimum
      ? Number(text)
      : refuse(label, `a whole number from ${minimum} up`, text);
}

/** For an option that takes a comma list, and may be given several times. */
export function commaList(text: string, earlier: string[] = []): string[] {
  const items = text.split(',').map((item) => item.trim());
  return [...earlier, ...items];
}

/** A timestamp, from a date or a time of day to come. */
export function futureTime(label: string): Parser<number> {
  return (text) => parseDate(text, label, { looking: 'ahead' });
}

/** A timestamp, from a date, a time of day that has passed, or an age such as `7d`. */
export function pastTime(label: string): Parser<number> {
  return (text) => {
    const age = readDuration(text.replace(/ ago$/i, ''));
    const isBareNumber = /^[\d.]+$/.test(text) && !/\..*\./.test(text);
    if (age === undefined && (isBareNumber || clearerDuration(text))) {
      refuse(label, clearerDuration(text) ?? 'a date, or an age with its unit (30m, 2h or 7d)', text);
    }
    return age === undefined ? parseDate(text, label, { looking: 'back' }) : Math.max(Date.now() - age, 0);
  };
}
