import { requireLazily } from '../common/require.ts';
import type { Awaitable, Untyped } from '../common/types.ts';
import { Handler } from './handler.ts';
import { type ByteLog, type LogChunk, readLogText, WRAPS_BYTES } from './read-log.ts';
import { expectValueKey, type Values } from './values.ts';

/** The base of taskfork's own handlers. Its log holds raw bytes, so that a task's output is stored exactly as it was printed. */
export abstract class ByteLogHandler<Options extends object = Untyped> extends Handler<Options> implements ByteLog {
  abstract appendBytes(bytes: Uint8Array): Awaitable<void>;

  /** Up to `maxBytes` from the offset, and fewer only at the end of the log. */
  abstract readBytes(offset: number, maxBytes: number): Awaitable<Buffer>;

  abstract logSize(): Awaitable<number>;

  /** In one step. */
  abstract override setValues(values: Values): Promise<void>;

  async set(key: string, value: unknown): Promise<void> {
    await this.setValues({ [expectValueKey(key)]: value });
  }

  async writeLog(message: unknown): Promise<void> {
    await this.appendBytes(Buffer.from(logLine(message)));
  }

  readLog(offset?: number, maxBytes?: number): Promise<LogChunk> {
    return readLogText(this, (from, length) => this.readBytes(from, length), offset, maxBytes);
  }
}

for (const method of [ByteLogHandler.prototype.writeLog, ByteLogHandler.prototype.readLog]) {
  Object.assign(method, { [WRAPS_BYTES]: true });
}

/** The message and a newline. Anything but a string is shown as `console.log` would show it. */
export function logLine(message: unknown): string {
  if (typeof message === 'string') return `${message}\n`;
  const { format } = requireLazily('node:util') as typeof import('node:util');
  return `${format(message)}\n`;
}
