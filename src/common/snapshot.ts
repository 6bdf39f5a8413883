import { isPlainObject, MAX_DEPTH } from './json.ts';
import type { Untyped } from './types.ts';

/**
 * A copy that later changes to the value do not reach. Only plain objects, arrays and Dates are copied. It refuses
 * nothing: a cycle, or whatever else JSON can't hold, is still there for `encodeJson` to report.
 */
export function snapshot<T>(value: T): T {
  return typeof value === 'object' ? copyOf(value, new Map(), 0) : value;
}

function copyOf(value: Untyped, copies: Map<object, object>, depth: number): Untyped {
  if (typeof value !== 'object' || value === null || depth > MAX_DEPTH) return value;
  if (copies.has(value)) return copies.get(value);
  if (Object.getPrototypeOf(value) === Date.prototype) return new Date(value);
  const isArray = Array.isArray(value);
  if (!isArray && !isPlainObject(value) && value !== process.env) return value;

  const copy: Untyped = isArray ? [...value] : { ...value };
  // Without its toJSON, it would be stored as something else.
  if (copy.toJSON !== value.toJSON) return value;
  copies.set(value, copy);
  for (const key of isArray ? copy.keys() : Object.keys(copy)) copy[key] = copyOf(copy[key], copies, depth + 1);
  return copy;
}
