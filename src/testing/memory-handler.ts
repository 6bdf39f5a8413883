import { expectOptions } from '../common/expect.ts';
import { newId } from '../common/ids.ts';
import type { Untyped } from '../common/types.ts';
import { ByteLogHandler } from '../handler/byte-log-handler.ts';
import type { HandlerOptions } from '../handler/handler.ts';
import { decodeValues, encodeValues, expectValueKey, type Values } from '../handler/values.ts';

interface MemoryTask {
  /** The log, followed by room to grow. */
  buffer: Buffer;
  logSize: number;
  jsonByKey: Map<string, string>;
}

export interface MemoryHandlerOptions extends HandlerOptions {
  /** Handlers that are given the same Map see the same tasks. By default each has its own. */
  store?: Map<string, MemoryTask>;
}

/** Keeps the log and values in this process, for unit tests. It refuses the same values as the other handlers. */
export class MemoryHandler extends ByteLogHandler<MemoryHandlerOptions> {
  readonly #store = this.options.store ?? new Map<string, MemoryTask>();

  constructor(options: MemoryHandlerOptions = {}) {
    expectOptions(options, ['store', 'taskId'], 'handler option');
    super({ ...options, taskId: options.taskId ?? newId() });
  }

  appendBytes(bytes: Uint8Array): void {
    const task = this.#task();
    const size = task.logSize + bytes.length;
    if (size > task.buffer.length) task.buffer = Buffer.concat([task.buffer], size * 2);
    task.buffer.set(bytes, task.logSize);
    task.logSize = size;
  }

  readBytes(offset: number, maxBytes: number): Buffer {
    const { buffer, logSize } = this.#task();
    return Buffer.from(buffer.subarray(offset, Math.min(offset + maxBytes, logSize)));
  }

  logSize(): number {
    return this.#task().logSize;
  }

  override async setValues(values: Values): Promise<void> {
    for (const [key, json] of encodeValues(values)) this.#task().jsonByKey.set(key, json);
  }

  async get(key?: string, fallback?: unknown): Promise<Untyped> {
    const { jsonByKey } = this.#task();
    if (key === undefined) return decodeValues(jsonByKey);
    const json = jsonByKey.get(expectValueKey(key));
    return json === undefined ? fallback : JSON.parse(json);
  }

  override remove(): void {
    this.#store.delete(this.getTaskId());
  }

  #task(): MemoryTask {
    const task = this.#store.get(this.getTaskId()) ?? { buffer: Buffer.alloc(0), logSize: 0, jsonByKey: new Map() };
    this.#store.set(this.getTaskId(), task);
    return task;
  }
}
