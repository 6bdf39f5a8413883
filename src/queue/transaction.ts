import { TaskNotFoundError } from '../common/errors.ts';
import type { Awaitable } from '../common/types.ts';
import type { Host, Steps, Store, TaskQuery } from './contract.ts';
import { emptySummary, type Group, type Records, type Summary, sortableKey, type TextKind } from './records.ts';
import type { StoredTask } from './task.ts';

export type Operation<T = void> = (tx: Transaction) => Steps<T>;

const SUMMARY_KEY = 'summary:';

function* settled<T>(answer: Awaitable<T>): Steps<T> {
  return (yield answer) as T;
}

/**
 * What an operation sees of the queue. Each task and record is loaded once, changed in place and then saved, so the
 * transitions within one operation never hold stale copies.
 */
export class Transaction {
  now: number;
  readonly host: Host;
  /** Saved without being asked. */
  readonly summary: Summary;
  /** The groups that this transaction has changed. */
  readonly changedGroups = new Set<Group>();
  /** Set by a transition that must survive a power cut. */
  mustSync = false;
  /** Set by an operation that comes in floods and that nobody is in a hurry to hear of. */
  isRoutine = false;
  /** Set by a write that, even if it changes nothing, must not be followed by one which a dead process had sent. */
  isBarrier = false;

  readonly #store: Store;
  readonly #storedSummary: string | undefined;
  readonly #tasks = new Map<string, StoredTask>();
  readonly #records = new Map<string, unknown>();
  readonly #taskWrites = new Map<StoredTask, 'insertTask' | 'updateTask' | 'deleteTask'>();
  readonly #textWrites = new Map<string, string | undefined>();
  readonly #recordWrites = new Set<string>();
  readonly #announced = new Set<StoredTask>();

  private constructor(store: Store, host: Host, now: number, storedSummary: string | undefined) {
    this.#store = store;
    this.host = host;
    this.now = now;
    this.#storedSummary = storedSummary;
    this.summary = storedSummary === undefined ? emptySummary() : JSON.parse(storedSummary);
  }

  static *begin(store: Store, host: Host, now: number): Steps<Transaction> {
    return new Transaction(store, host, now, yield* settled(store.get(SUMMARY_KEY)));
  }

  /** Hands the remaining writes to the store. */
  *end(): Steps {
    for (const group of this.changedGroups) this.#listIfOpen(group);
    for (const task of this.#announced) this.put('change', sortableKey(++this.summary.lastChange), task);
    yield* this.#flushTasks();
    yield* this.#flushRecords();
    const summary = JSON.stringify(this.summary);
    if (summary !== this.#storedSummary) yield this.#store.put(SUMMARY_KEY, summary);
  }

  *find(query: TaskQuery): Steps<StoredTask[]> {
    yield* this.#flushTasks();
    const found = (yield this.#store.findTasks(query)) as StoredTask[];
    return found.map((task) => {
      const loaded = this.#tasks.get(task.id);
      if (!loaded) this.#tasks.set(task.id, task);
      return loaded ?? task;
    });
  }

  /** Spares it loading these tasks, which must be as the store has them. */
  remember(tasks: readonly StoredTask[]): void {
    for (const task of tasks) this.#tasks.set(task.id, task);
  }

  *task(id: string): Steps<StoredTask | undefined> {
    return this.#tasks.get(id) ?? (yield* this.find({ by: 'ids', ids: [id] }))[0];
  }

  /** In the order of the ids. */
  *tasks(ids: readonly string[]): Steps<(StoredTask | undefined)[]> {
    const missing = ids.filter((id) => !this.#tasks.has(id));
    if (missing.length > 0) yield* this.find({ by: 'ids', ids: missing });
    return ids.map((id) => this.#tasks.get(id));
  }

  *existingTask(id: string): Steps<StoredTask> {
    const task = yield* this.task(id);
    if (!task) throw new TaskNotFoundError(id);
    return task;
  }

  add(task: StoredTask): void {
    this.#tasks.set(task.id, task);
    this.#taskWrites.set(task, 'insertTask');
  }

  save(task: StoredTask): void {
    if (!this.#taskWrites.has(task)) this.#taskWrites.set(task, 'updateTask');
  }

  /** Saves a change that `events()` shows. */
  announce(task: StoredTask): void {
    this.save(task);
    if (this.summary.watchers.some(({ until }) => until > this.now)) this.#announced.add(task);
  }

  /** Has `events()` show an announced task as it is now, even if this transaction goes on to change it. */
  announceAsItIs(task: StoredTask): void {
    if (this.#announced.delete(task)) this.#announced.add(structuredClone(task));
  }

  remove(task: StoredTask): void {
    this.#tasks.delete(task.id);
    this.#taskWrites.set(task, 'deleteTask');
  }

  *get<Kind extends keyof Records>(kind: Kind, name: string): Steps<Records[Kind] | undefined> {
    const key = `${kind}:${name}`;
    if (!this.#records.has(key)) {
      const text = yield* settled(this.#store.get(key));
      this.#records.set(key, text === undefined ? undefined : JSON.parse(text));
    }
    return this.#records.get(key) as Records[Kind] | undefined;
  }

  /** `undefined` deletes. */
  put<Kind extends keyof Records>(kind: Kind, name: string, record: Records[Kind] | undefined): void {
    const key = `${kind}:${name}`;
    this.#records.set(key, record);
    this.#recordWrites.add(key);
  }

  *scan<Kind extends keyof Records>(kind: Kind, range: Range = {}): Steps<[name: string, record: Records[Kind]][]> {
    return (yield* this.scanText(kind, range)).map(([name, text]) => {
      const key = `${kind}:${name}`;
      if (!this.#records.has(key)) this.#records.set(key, JSON.parse(text));
      return [name, this.#records.get(key) as Records[Kind]];
    });
  }

  *getText(kind: TextKind, name: string): Steps<string | undefined> {
    const key = `${kind}:${name}`;
    return this.#textWrites.has(key) ? this.#textWrites.get(key) : yield* settled(this.#store.get(key));
  }

  putText(kind: TextKind, name: string, text: string | undefined): void {
    this.#textWrites.set(`${kind}:${name}`, text);
  }

  *scanText(kind: TextKind | keyof Records, range: Range): Steps<[name: string, text: string][]> {
    yield* this.#flushRecords();
    const { prefix = '', after = '', limit = Number.MAX_SAFE_INTEGER } = range;
    const entries = yield* settled(this.#store.scan(`${kind}:${prefix}`, `${kind}:${after}`, limit));
    return entries.map(([key, text]) => [key.slice(kind.length + 1), text]);
  }

  // Left to the end, because a slot that passes from one task to the next opens and closes its group in one go.
  #listIfOpen(group: Group): void {
    const open = isOpen(group);
    if (open !== Boolean(group.listed)) {
      group.listed = open;
      this.summary.openGroups += open ? 1 : -1;
      this.put('openGroup', group.name, open || undefined);
    }
    this.put('group', group.name, group);
  }

  *#flushTasks(): Steps {
    for (const [task, write] of this.#taskWrites) yield this.#store[write](task);
    this.#taskWrites.clear();
  }

  *#flushRecords(): Steps {
    for (const key of this.#recordWrites) yield this.#store.put(key, JSON.stringify(this.#records.get(key)));
    for (const [key, text] of this.#textWrites) yield this.#store.put(key, text);
    this.#recordWrites.clear();
    this.#textWrites.clear();
  }
}

interface Range {
  prefix?: string;
  after?: string;
  limit?: number;
}

/** Whether a task could start now in one of the group's own slots. */
export function isOpen(group: Group): boolean {
  return !group.paused && group.waiting > 0 && group.busy < (group.concurrency ?? 0);
}
