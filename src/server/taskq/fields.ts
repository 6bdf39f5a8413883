import { refuse } from '../../common/expect.ts';
import { isPlainObject } from '../../common/json.ts';
import { checkField } from '../replies.ts';

export type Check<T> = (value: unknown, label: string) => T;

/** PHP has one kind of empty array, and writes it as a list. */
export function emptyListAsObject(value: unknown): unknown {
  return Array.isArray(value) && value.length === 0 ? {} : value;
}

const fold = (name: string): string => name.toLowerCase().replaceAll('_', '');

/** An object from a client. Its keys match in any letter case, with or without underscores, and `null` is no value. */
export class Fields {
  readonly #prefix: string;
  readonly #object: Record<string, unknown>;
  readonly #keys = new Map<string, string>();

  /** `prefix` and a field's name make the label in a message. */
  constructor(value: unknown, label: string, prefix: string) {
    const object = emptyListAsObject(value);
    this.#object = isPlainObject(object) ? object : refuse(label, 'an object', object);
    this.#prefix = prefix;
    for (const key in this.#object) if (this.#object[key] !== null) this.#keys.set(fold(key), key);
  }

  /** As the client spelled it. */
  keyOf(name: string): string | undefined {
    return this.#keys.get(fold(name));
  }

  required<T>(name: string, check: Check<T>): T {
    const key = this.keyOf(name);
    return checkField(name, () => check(key === undefined ? undefined : this.#object[key], this.#prefix + name));
  }

  optional<T>(name: string, check: Check<T>): T | undefined {
    return this.keyOf(name) === undefined ? undefined : this.required(name, check);
  }
}
