import { refuse } from '../common/expect.ts';
import { encodeJson, isPlainObject } from '../common/json.ts';
import type { Untyped } from '../common/types.ts';

export type Values = Record<string, Untyped>;

export function expectValueKey(key: unknown): string {
  return typeof key === 'string' ? key : refuse('The key', 'a string', key);
}

/** Each key with its value as JSON text. One value that JSON would damage refuses them all. */
export function encodeValues(values: Values): [key: string, json: string][] {
  if (!isPlainObject(values)) refuse('The values', 'an object', values);
  return Object.entries(values).map(([key, value]) => [key, encodeJson(value, `values[${JSON.stringify(key)}]`)]);
}

export function decodeValues(entries: Iterable<readonly [key: string, json: string]>): Values {
  return Object.fromEntries(Array.from(entries, ([key, json]) => [key, JSON.parse(json)]));
}

/** The values as they will read back. Later changes to the caller's objects do not reach the copy. */
export function copyValues(values: Values): Values {
  return decodeValues(encodeValues(values));
}

/** What `get(key, fallback)` answers, given a task's values. It is a copy, which the caller may change. */
export function pickValue(values: Values, key: string | undefined, fallback: unknown): Untyped {
  if (key !== undefined && !Object.hasOwn(values, expectValueKey(key))) return fallback;
  return JSON.parse(JSON.stringify(key === undefined ? values : values[key]));
}
