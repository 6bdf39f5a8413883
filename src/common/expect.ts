import { InvalidInputError } from './errors.ts';
import { isPlainObject } from './json.ts';
import { requireLazily } from './require.ts';

/** Throws an error that gives the field, what was expected and what arrived. */
export function refuse(label: string, expected: string, value: unknown): never {
  const { inspect } = requireLazily('node:util') as typeof import('node:util');
  const got = inspect(value, { depth: 0, maxStringLength: 80, maxArrayLength: 5, breakLength: Infinity });
  throw new InvalidInputError(`${label} must be ${expected}, but it is ${got}.`);
}

const MAX_NAMES_LISTED = 30;

/** The remedy for an unknown name: the known one that it may be a slip for, or else a list of them. */
export function suggestName(name: string, known: readonly string[]): string {
  const meant = nameMeant(name.toLowerCase(), known);
  if (meant !== undefined) return `Did you mean ${JSON.stringify(meant)}?`;
  const listed = known.slice(0, MAX_NAMES_LISTED).map((each) => JSON.stringify(each));
  const others = known.length > listed.length ? ` and ${known.length - listed.length} more` : '';
  return `The choices are ${listed.join(', ')}${others}.`;
}

function nameMeant(given: string, known: readonly string[]): string | undefined {
  const { closest, distance } = requireLazily('fastest-levenshtein') as typeof import('fastest-levenshtein');
  const names = known.map((name) => name.toLowerCase());
  const nearest = closest(given, names);
  if (distance(given, nearest) < given.length * 0.45) return known[names.indexOf(nearest)];
  // Swapping two letters counts as two edits, which is a lot in a short name.
  const lettersOf = (name: string): string => [...name].sort().join('');
  const isSwap = (name: string): boolean => name.length === given.length && lettersOf(name) === lettersOf(given);
  return known[names.findIndex((name) => isSwap(name) || (given.length > 2 && name.startsWith(given)))];
}

/** Checks that `options` is a plain object with none but the known keys. */
export function expectOptions(options: unknown, known: readonly string[], label = 'option'): void {
  if (!isPlainObject(options)) refuse(`The ${label}s`, 'an object', options);
  for (const key in options) {
    if (!known.includes(key)) {
      throw new InvalidInputError(`Unknown ${label} "${key}". ${suggestName(key, known)}`);
    }
  }
}

export function expectInteger(value: unknown, label: string, minimum = Number.MIN_SAFE_INTEGER): number {
  if (Number.isSafeInteger(value) && (value as number) >= minimum) return value as number;
  return refuse(label, minimum > Number.MIN_SAFE_INTEGER ? `a whole number from ${minimum} up` : 'an integer', value);
}

const MAX_TIME = 8.64e15;

export function expectDuration(value: unknown, label: string, minimum = 0): number {
  if (typeof value === 'number' && value >= minimum && value <= MAX_TIME) return value;
  return refuse(label, `a number of milliseconds from ${minimum} up`, value);
}

export function expectTime(value: unknown, label: string): number {
  const time = value instanceof Date ? value.getTime() : value;
  if (typeof time === 'number' && time >= 0 && time <= MAX_TIME) return time;
  return refuse(label, 'a Date, or milliseconds since the epoch', value);
}

const MAX_KEY_LENGTH = 1000;

/** A name, group, lock or other text that the queue indexes. */
export function expectKey(value: unknown, label: string): string {
  if (typeof value === 'string' && value && value.length <= MAX_KEY_LENGTH && !/[\0\p{Cs}]/u.test(value)) return value;
  return refuse(label, `text of 1 to ${MAX_KEY_LENGTH} characters, with no NUL`, value);
}

export function expectBoolean(value: unknown, label: string): boolean {
  return typeof value === 'boolean' ? value : refuse(label, 'true or false', value);
}
