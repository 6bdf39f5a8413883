import type { Document } from 'mongodb';
import { expectMongoUrl } from '../src/common/mongo-url.ts';
import type { Untyped } from '../src/common/types.ts';
import { BINDING } from '../src/handler/binding.ts';
import { ByteLogHandler } from '../src/handler/byte-log-handler.ts';
import type { HandlerOptions } from '../src/handler/handler.ts';
import { expectHandlerOptions } from '../src/handler/options.ts';
import { pickValue, type Values } from '../src/handler/values.ts';
import { ChunkedLog } from '../src/mongo/chunked-log.ts';
import { MongoConnection } from '../src/mongo/connection.ts';
import { durableCollection, type UseCollection } from '../src/mongo/durable-collection.ts';
import { ValuesDocument } from '../src/mongo/values-document.ts';
import type { WriteCheck } from '../src/mongo/write-queue.ts';

export interface MongoHandlerOptions extends HandlerOptions {
  /** A `mongodb://` or `mongodb+srv://` URL. The database is the one that it names, or else `taskfork`. */
  url: string;
}

/** How long a running task waits for a server that it has reached before, so that a restart does not fail it. */
const TASK_PATIENCE_MS = 30_000;

/** Keeps a task's values in one document of `taskfork_values`, and its log in chunks in `taskfork_logs`. */
export class MongoHandler extends ByteLogHandler<{ url: string }> {
  static readonly builtIn = 'mongo';

  readonly #connection = MongoConnection.to(this.options.url);
  /** A write after `clean` would make documents that nothing removes. */
  readonly #expectTask: WriteCheck = () => this[BINDING].queue?.expectTask?.();
  #isOpen = false;
  #log: ChunkedLog | undefined;
  #values: ValuesDocument | undefined;

  constructor(options: MongoHandlerOptions) {
    expectHandlerOptions(options, ['url'], new.target);
    super({ ...options, url: expectMongoUrl(options.url, 'The url option') });
  }

  /** Checks that the server answers. The other methods connect by themselves. */
  override async open(): Promise<void> {
    await this.#connection.runRepeatable((database) => database.command({ ping: 1 }));
    this.#isOpen = true;
  }

  override async close(): Promise<void> {
    await Promise.all([this.#log?.idle(), this.#values?.idle()]);
    this.#connection.release();
  }

  async appendBytes(bytes: Uint8Array): Promise<void> {
    await this.#taskLog().append(bytes);
  }

  async appendBytesAt(offset: number, bytes: Uint8Array): Promise<boolean> {
    return this.#taskLog().appendAt(offset, bytes);
  }

  async readBytes(offset: number, maxBytes: number): Promise<Buffer> {
    return this.#taskLog().read(offset, maxBytes);
  }

  async logSize(): Promise<number> {
    return this.#taskLog().size();
  }

  override async setValues(values: Values): Promise<void> {
    await this.#taskValues().write(values, this[BINDING].revision);
  }

  async get(key?: string, fallback?: unknown): Promise<Untyped> {
    return pickValue(await this.#taskValues().read(key), key, fallback);
  }

  override async remove(): Promise<void> {
    await Promise.all([this.#taskLog().remove(), this.#taskValues().remove()]);
  }

  // Built at first use, because the runner gives a handler its task after constructing it.
  #taskLog(): ChunkedLog {
    this.#log ??= new ChunkedLog(this.#collection('logs'), this.getTaskId(), this.#expectTask);
    return this.#log;
  }

  #taskValues(): ValuesDocument {
    this.#values ??= new ValuesDocument(
      this.#collection('values'),
      this.#collection('large_values'),
      this.getTaskId(),
      this.#expectTask,
    );
    return this.#values;
  }

  #collection<Schema extends Document>(name: string): UseCollection<Schema> {
    return durableCollection(this.#connection, `taskfork_${name}`, () =>
      this.#isOpen && this[BINDING].attempt ? TASK_PATIENCE_MS : undefined,
    );
  }
}
