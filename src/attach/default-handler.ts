import { appendToFile, readFileRange, sizeOfFile } from '../common/files.ts';
import type { Untyped } from '../common/types.ts';
import { ByteLogHandler } from '../handler/byte-log-handler.ts';
import { decodeValues, encodeValues, expectValueKey } from '../handler/values.ts';
import type { Steps } from '../queue/contract.ts';
import type { Site } from '../queue/open.ts';
import { statusRecordOf } from '../queue/status-record.ts';
import type { StoredTask } from '../queue/task.ts';
import type { Transaction } from '../queue/transaction.ts';
import { getValue, getValues, keepLog, setPercent, setValues } from '../queue/transitions/values.ts';
import { LIFECYCLE_KEYS, type Lifecycle, lifecycleOf } from './lifecycle.ts';

const isLifecycleKey = (key: string): key is keyof Lifecycle => (LIFECYCLE_KEYS as readonly string[]).includes(key);

/** The handler of a task that was given none: its values are in the queue, and its log is a file in the home. */
export class DefaultHandler extends ByteLogHandler {
  readonly #site: Site;
  /** The log's name, once it is the task's for good. */
  #ownLog: string | undefined;

  constructor(site: Site, taskId: string) {
    super({ taskId });
    this.#site = site;
  }

  async set(key: string, value: unknown): Promise<void> {
    await this.setValues({ [expectValueKey(key)]: value });
  }

  override async setValues(values: Record<string, unknown>): Promise<void> {
    const id = this.getTaskId();
    const entries = encodeValues(values).filter(([key]) => !isLifecycleKey(key));
    const { percent } = values;
    await this.#site.queue.write(function* (tx) {
      tx.isRoutine = true;
      if (entries.length > 0) yield* setValues(tx, id, entries);
      if (typeof percent === 'number') yield* setPercent(tx, id, Math.min(Math.max(percent, 0), 100));
    });
  }

  get(key?: string, fallback?: unknown): Promise<Untyped> {
    const id = this.getTaskId();
    return this.#site.queue.read((tx) => (key === undefined ? readAll(tx, id) : readOne(tx, id, key, fallback)));
  }

  async appendBytes(bytes: Uint8Array): Promise<void> {
    this.#ownLog ??= await this.#site.queue.write((tx) => keepLog(tx, this.getTaskId()));
    appendToFile(this.#site.home.logFile(this.#ownLog), bytes);
  }

  readBytes(offset: number, maxBytes: number): Promise<Buffer> {
    return this.#fromLog((file) => readFileRange(file, offset, maxBytes), Buffer.alloc(0));
  }

  logSize(): Promise<number> {
    return this.#fromLog(sizeOfFile, 0);
  }

  logFile(): Promise<string | undefined> {
    return this.#fromLog((file) => file, undefined);
  }

  async #fromLog<T>(read: (file: string) => T, whenNone: T): Promise<T> {
    const name = await this.#logName();
    if (name === undefined) return whenNone;
    const answer = read(this.#site.home.logFile(name));
    // A worker takes an empty file back for its next task, so what was read counts only if the file is still ours.
    return name === (await this.#logName()) ? answer : whenNone;
  }

  async #logName(): Promise<string | undefined> {
    if (this.#ownLog !== undefined) return this.#ownLog;
    const task: StoredTask = await this.#site.queue.read((tx) => tx.existingTask(this.getTaskId()));
    if (!task.logIsOnLoan) this.#ownLog = task.logName;
    return task.logName;
  }
}

function* readOne(tx: Transaction, id: string, key: string, fallback: unknown): Steps<unknown> {
  const task = yield* tx.existingTask(id);
  if (isLifecycleKey(expectValueKey(key)))
    return (yield* statusRecordOf(tx, task))[key as keyof Lifecycle] ?? fallback ?? null;
  const json = yield* getValue(tx, id, key);
  return json === undefined ? fallback : JSON.parse(json);
}

function* readAll(tx: Transaction, id: string): Steps<Record<string, unknown>> {
  const task = yield* tx.existingTask(id);
  return { ...decodeValues(yield* getValues(tx, task)), ...lifecycleOf(yield* statusRecordOf(tx, task)) };
}
