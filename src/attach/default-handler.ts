// The handler of a task that was given none.
import { appendToFile, readFileRange, sizeOfFile } from '../common/files.ts';
import type { ChunkedLog } from '../mongo/chunked-log.ts';
import type { Site } from '../queue/open.ts';
import type { StoredTask } from '../queue/task.ts';
import { keepLog } from '../queue/transitions/values.ts';
import { QueueHandler } from './queue-handler.ts';

/** `isLogKept` says that the task's record shows a log already, and will go on doing so. */
export function defaultHandlerFor(site: Site, id: string, { isLogKept = false } = {}): QueueHandler {
  return site.cluster
    ? new SharedLogHandler(site, id, site.cluster.logOf(id), isLogKept)
    : new DefaultHandler(site, id);
}

/** Its log is a file in the home. */
class DefaultHandler extends QueueHandler {
  /** The log's name, once it is the task's for good. */
  #ownLog: string | undefined;

  async appendBytes(bytes: Uint8Array): Promise<void> {
    this.#ownLog ??= await this.site.queue.write((tx) => keepLog(tx, this.getTaskId()));
    appendToFile(this.site.home.logFile(this.#ownLog), bytes);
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
    const answer = read(this.site.home.logFile(name));
    // A worker takes an empty file back for its next task, so what was read counts only if the file is still ours.
    return name === (await this.#logName()) ? answer : whenNone;
  }

  async #logName(): Promise<string | undefined> {
    if (this.#ownLog !== undefined) return this.#ownLog;
    const task: StoredTask = await this.site.queue.read((tx) => tx.existingTask(this.getTaskId()));
    if (!task.logIsOnLoan) this.#ownLog = task.logName;
    return task.logName;
  }
}

/** Its log is in MongoDB, where every host can read it. */
class SharedLogHandler extends QueueHandler {
  readonly #log: ChunkedLog;
  #isLogKept: boolean;

  constructor(site: Site, id: string, log: ChunkedLog, isLogKept: boolean) {
    super(site, id);
    this.#log = log;
    this.#isLogKept = isLogKept;
  }

  async appendBytes(bytes: Uint8Array): Promise<void> {
    // Cleaning looks for chunks only where the record shows a log.
    if (!this.#isLogKept) await this.site.queue.write((tx) => keepLog(tx, this.getTaskId()));
    this.#isLogKept = true;
    await this.#log.append(bytes);
  }

  appendBytesAt(offset: number, bytes: Uint8Array): Promise<boolean> {
    return this.#log.appendAt(offset, bytes);
  }

  async readBytes(offset: number, maxBytes: number): Promise<Buffer> {
    const bytes = await this.#log.read(offset, maxBytes);
    // A task that has been cleaned is an error, and not an empty log.
    if (bytes.length === 0) await this.site.queue.read((tx) => tx.existingTask(this.getTaskId()));
    return bytes;
  }

  logSize(): Promise<number> {
    return this.#log.size();
  }
}
