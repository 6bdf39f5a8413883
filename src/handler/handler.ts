import { describeError } from '../common/error-record.ts';
import { InvalidInputError } from '../common/errors.ts';
import { refuse } from '../common/expect.ts';
import type { Awaitable, Untyped } from '../common/types.ts';
import { BINDING, type Binding } from './binding.ts';
import { followLog } from './follow-log.ts';
import type { LogChunk } from './read-log.ts';

export interface HandlerOptions {
  /** The task to read, for a handler that you build yourself. The runner fills it in. */
  taskId?: string;
}

/** Stores one task's log and values. A subclass supplies four methods, sync or async, and inherits the rest. */
export abstract class Handler<Options extends object = Untyped> {
  /** `import.meta.url` of the module that exports the subclass, so that other processes can load it. */
  declare static module?: string;

  readonly options: Options & HandlerOptions;
  readonly [BINDING]: Binding;

  constructor(options: Options & HandlerOptions = {} as Options) {
    this.options = options;
    this[BINDING] = { options, taskId: options.taskId };
  }

  /** Appends the message and a newline. */
  abstract writeLog(message: string): Awaitable<unknown>;

  /** The log from a byte offset. A plain string or Buffer stands for the bytes from that offset. */
  abstract readLog(offset?: number, maxBytes?: number): Awaitable<LogChunk | string | Uint8Array>;

  abstract set(key: string, value: unknown): Awaitable<unknown>;

  /** One value, or the fallback. With no key, all values. */
  abstract get(key?: string, fallback?: unknown): Awaitable<Untyped>;

  /** Connects to the store. */
  open(): Awaitable<unknown> {
    return undefined;
  }

  /** Disconnects from the store. */
  close(): Awaitable<unknown> {
    return undefined;
  }

  /** Deletes this task's log and values. */
  remove(): Awaitable<unknown> {
    return undefined;
  }

  async setValues(values: Record<string, unknown>): Promise<void> {
    for (const [key, value] of Object.entries(values)) await this.set(key, value);
  }

  /** Settles the attempt as completed. That is published once the work has returned and its log is stored. */
  complete(result?: unknown): Awaitable<unknown> {
    const { attempt } = this[BINDING];
    return attempt ? attempt.complete(result) : this.setValues({ status: 'completed', result: result ?? null });
  }

  /** Settles the attempt as failed. */
  error(reason?: unknown): Awaitable<unknown> {
    const { attempt } = this[BINDING];
    return attempt ? attempt.fail(reason) : this.setValues({ status: 'failed', error: describeError(reason) });
  }

  /** Progress from 0 to 100. A number outside that range counts as its nearer end. */
  async setPercent(percent: number): Promise<void> {
    if (typeof percent !== 'number' || Number.isNaN(percent)) refuse('The percent', 'a number from 0 to 100', percent);
    const inRange = Math.min(Math.max(percent, 0), 100);
    const { attempt, queue } = this[BINDING];
    if (queue?.setPercent) await queue.setPercent(inRange);
    await (attempt?.setPercent?.(inRange) ?? this.set('percent', inRange));
  }

  async getPercent(): Promise<number> {
    return (await this.get('percent')) ?? 0;
  }

  getTaskId(): string {
    const { taskId } = this[BINDING];
    if (taskId === undefined) {
      throw new InvalidInputError('This handler has no task yet. Give it the taskId option, or use Task.attach(id).');
    }
    return taskId;
  }

  /** Fires when the running task is cancelled or times out. Outside the task it never fires. */
  get signal(): AbortSignal {
    return this[BINDING].attempt?.signal ?? new AbortController().signal;
  }

  /** New log text as it is written. Ends after the task's last byte. */
  async *tail(offset = 0, options: { signal?: AbortSignal } = {}): AsyncGenerator<string, void, void> {
    const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
    for await (const bytes of followLog(this, offset, options.signal)) {
      const text = decoder.decode(bytes, { stream: true });
      if (text) yield text;
    }
    const rest = decoder.decode();
    if (rest) yield rest;
  }
}

/** A handler as work and `Task.attach` get it: `readLog` gives a chunk, whatever the subclass returns. */
export interface TaskHandler extends Handler {
  writeLog(message: unknown): Awaitable<unknown>;
  readLog(offset?: number, maxBytes?: number): Promise<LogChunk>;
}

export function isHandler(value: unknown): value is Handler {
  return typeof value === 'object' && value !== null && BINDING in value;
}
