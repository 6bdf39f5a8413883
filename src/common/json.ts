import { InvalidInputError } from './errors.ts';

const MAX_JSON_BYTES = 8 * 1024 * 1024;
export const MAX_DEPTH = 1000;

interface Damage {
  path: (string | number)[];
  problem: string;
}

/**
 * The value as JSON text, where `undefined` is `null`. Refuses what JSON would silently change.
 * `label` starts the path in the message, as in `params.files[2]`.
 */
export function encodeJson(value: unknown, label: string): string {
  const damage = value === undefined ? undefined : findDamage(value, []);
  if (damage) throw new InvalidInputError(`${label}${formatPath(damage.path)} ${damage.problem}.`);

  return expectJsonSize(JSON.stringify(value) ?? 'null', label);
}

export function expectJsonSize(text: string, label: string): string {
  // A UTF-16 unit is at most three bytes, so most texts need no counting.
  if (text.length * 3 > MAX_JSON_BYTES && Buffer.byteLength(text) > MAX_JSON_BYTES) {
    throw new InvalidInputError(`${label} is over the limit of 8 MiB. Write the data to a file and pass its path.`);
  }
  return text;
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  // Not compared with Object.prototype, because each realm (a vm context, a test runner's sandbox) has its own.
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

function findDamage(value: unknown, ancestors: object[]): Damage | undefined {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return undefined;
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : unstorable(String(value));
  if (typeof value !== 'object') return unstorable(value === undefined ? 'undefined' : `a ${typeof value}`);
  if (ancestors.includes(value)) return { path: [], problem: 'closes a cycle, which JSON cannot hold. Pass a copy' };
  if (ancestors.length >= MAX_DEPTH) return { path: [], problem: `is nested over ${MAX_DEPTH} deep. Flatten it` };

  ancestors.push(value);
  const damage = findDamageWithin(value, ancestors);
  ancestors.pop();
  return damage;
}

function findDamageWithin(value: object, ancestors: object[]): Damage | undefined {
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      const damage = findDamage(value[index], ancestors);
      if (damage) return { ...damage, path: [index, ...damage.path] };
    }
    return undefined;
  }
  if (value instanceof Date && Number.isNaN(value.getTime())) return unstorable('an invalid Date');
  if ('toJSON' in value && typeof value.toJSON === 'function' && !ArrayBuffer.isView(value)) {
    return findDamage(value.toJSON(), ancestors);
  }
  if (!isPlainObject(value)) return unstorable(`an instance of ${value.constructor?.name || 'a class'}`);

  for (const key of Object.keys(value)) {
    const damage = value[key] === undefined ? undefined : findDamage(value[key], ancestors);
    if (damage) return { ...damage, path: [key, ...damage.path] };
  }
  return undefined;
}

function unstorable(what: string): Damage {
  return {
    path: [],
    problem: `is ${what}, which JSON cannot hold. Use plain objects, arrays, strings, finite numbers, booleans and null`,
  };
}

function formatPath(path: Damage['path']): string {
  const steps = path.map((step) =>
    typeof step === 'string' && /^[a-z_$][\w$]*$/i.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`,
  );
  return steps.length > 20 ? `${steps.slice(0, 20).join('')}…` : steps.join('');
}
