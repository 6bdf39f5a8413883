import { StorageError } from '../common/errors.ts';
import { isLifecycleKey } from '../handler/lifecycle-keys.ts';
import { encodeValues, expectValueKey, type Values } from '../handler/values.ts';
import type { UseCollection } from './durable-collection.ts';
import { driver, isDuplicateKey } from './errors.ts';
import { fieldOf, keyOf } from './field-names.ts';
import { type WriteCheck, WriteQueue } from './write-queue.ts';

/** Simple values are stored as they are, so that they can be queried. BSON cannot hold all JSON, so the rest is text. */
type StoredValue = string | number | boolean | null | { json: string } | { large: string };

interface TaskDocument {
  _id: string;
  values?: Record<string, StoredValue>;
  /** The task's, as of the lifecycle keys in `values`. */
  revision?: number;
}

/** A value that is kept outside its task's document, which MongoDB limits to 16 MB. */
interface LargeValue {
  _id: string;
  json: string;
}

interface Write {
  entries: [key: string, json: string][];
  revision: number | undefined;
}

const MAX_INLINE_LENGTH = 16 * 1024;
const MAX_READS = 20;

/** One task's values. Each write changes them in one step. */
export class ValuesDocument {
  readonly #useTasks: UseCollection<TaskDocument>;
  readonly #useLarge: UseCollection<LargeValue>;
  readonly #id: string;
  readonly #writes: WriteQueue<Write>;

  constructor(
    useTasks: UseCollection<TaskDocument>,
    useLarge: UseCollection<LargeValue>,
    taskId: string,
    check: WriteCheck,
  ) {
    this.#useTasks = useTasks;
    this.#useLarge = useLarge;
    this.#id = taskId;
    this.#writes = new WriteQueue(
      (writes) => this.#store(new Map(writes.flatMap(({ entries }) => entries)), writes.at(-1)?.revision),
      check,
    );
  }

  /** With a revision, it can't replace the lifecycle keys of a later one, however late it reaches the server. */
  write(values: Values, revision?: number): Promise<void> {
    return this.#writes.add({ entries: encodeValues(values), revision });
  }

  /** All the values, or only that key's. */
  async read(key?: string): Promise<Values> {
    const options = key === undefined ? {} : { projection: { [pathOf(expectValueKey(key))]: 1 } };
    await this.#writes.idle();
    for (let reads = 0; reads < MAX_READS; reads++) {
      const task = await this.#useTasks((tasks) => tasks.findOne({ _id: this.#id }, options));
      const entries = await Promise.all(
        Object.entries(task?.values ?? {}).map(async ([field, stored]) => [keyOf(field), await this.#load(stored)]),
      );
      // A large value is gone if a writer replaced it between the two reads.
      if (entries.every(([, value]) => value !== undefined)) return Object.fromEntries(entries);
    }
    throw new StorageError(`A large value of task ${this.#id} is missing from MongoDB. Set it again.`);
  }

  async remove(): Promise<void> {
    await this.#writes.idle();
    await this.#useTasks((tasks) => tasks.deleteOne({ _id: this.#id }));
    await this.#useLarge((large) => large.deleteMany({ _id: { $gt: `${this.#id}/`, $lt: `${this.#id}/~` } }));
  }

  /** Resolves once the writes so far have been stored, or have failed. */
  idle(): Promise<void> {
    return this.#writes.idle();
  }

  async #store(jsonByKey: Map<string, string>, revision?: number): Promise<void> {
    if (jsonByKey.size === 0) return;
    const $set: Record<string, StoredValue> = {};
    for (const [key, json] of jsonByKey) $set[pathOf(key)] = await this.#save(json);

    const before = await this.#update($set, revision);
    // After a lost acknowledgement, the repeated update finds its own values there, even if it is then refused.
    const saved = largeIdsIn($set);
    if (before) return this.#deleteLarge(largeIdsIn(before.values ?? {}).filter((id) => !saved.includes(id)));
    await this.#store(new Map([...jsonByKey].filter(([key]) => !isLifecycleKey(key))));
    await this.#deleteLarge(saved);
  }

  async #deleteLarge(ids: string[]): Promise<void> {
    if (ids.length > 0) await this.#useLarge((large) => large.deleteMany({ _id: { $in: ids } }));
  }

  /** Gives the large values that were at those paths, or `null` if the document has a later revision. */
  #update($set: Record<string, StoredValue>, revision?: number): Promise<Partial<TaskDocument> | null> {
    const projection = Object.fromEntries(Object.keys($set).map((path) => [`${path}.large`, 1]));
    const filter = { _id: this.#id, ...(revision !== undefined && { revision: { $not: { $gt: revision } } }) };
    const update = { $set, $max: { revision: revision ?? 0 } };
    return this.#useTasks(async (tasks) => {
      try {
        return (await tasks.findOneAndUpdate(filter, update, { projection, upsert: true })) ?? {};
      } catch (error) {
        if (!isDuplicateKey(error)) throw error;
        // Either it is later, or another process has just made it.
        return tasks.findOneAndUpdate(filter, update, { projection });
      }
    });
  }

  async #save(json: string): Promise<StoredValue> {
    // JSON escapes half a surrogate pair, which BSON would replace.
    if (json.length <= MAX_INLINE_LENGTH) return /^[[{]|\\ud/.test(json) ? { json } : JSON.parse(json);
    const _id = `${this.#id}/${new (driver().ObjectId)()}`;
    await this.#useLarge((large) => large.replaceOne({ _id }, { json }, { upsert: true }));
    return { large: _id };
  }

  async #load(stored: StoredValue): Promise<unknown> {
    if (typeof stored !== 'object' || stored === null) return stored;
    const holder = 'json' in stored ? stored : await this.#useLarge((large) => large.findOne({ _id: stored.large }));
    return holder ? JSON.parse(holder.json) : undefined;
  }
}

function pathOf(key: string): string {
  return `values.${fieldOf(key)}`;
}

function largeIdsIn(values: Record<string, StoredValue>): string[] {
  return Object.values(values).flatMap((stored) => (Object(stored).large as string | undefined) ?? []);
}
