import { TaskNotFoundError } from '../common/errors.ts';
import { expectInteger } from '../common/expect.ts';
import { type Awaitable, isFinal } from '../common/types.ts';
import { BINDING } from './binding.ts';
import type { Handler } from './handler.ts';

export interface LogChunk {
  text: string;
  /** The byte offset to read from next. */
  nextOffset: number;
}

interface LogBytes {
  bytes: Buffer;
  nextOffset: number;
}

/** What the built-in handlers add to a handler: a log of raw bytes, often in a plain file. */
export interface ByteLog {
  appendBytes(bytes: Uint8Array): Awaitable<void>;
  /** For a log on a server. It stops, and answers false, where another writer has come first. */
  appendBytesAt?(offset: number, bytes: Uint8Array): Promise<boolean>;
  readBytes(offset: number, maxBytes: number): Awaitable<Buffer>;
  logSize(): Awaitable<number>;
  logFile?(): Awaitable<string | undefined>;
}

export const DEFAULT_READ_BYTES = 16 * 1024 * 1024;
const MAX_READ_BYTES = 256 * 1024 * 1024;
/** In UTF-8 bytes. */
export const LONGEST_CHARACTER = 4;

/** Marks the `writeLog` and `readLog` that only wrap a byte log, so that a subclass's own are never bypassed. */
export const WRAPS_BYTES: unique symbol = Symbol.for('taskfork.wrapsBytes');

/** The handler's byte log, if using it is the same as calling that method. */
export function byteLogOf(handler: Handler, method: 'writeLog' | 'readLog'): ByteLog | undefined {
  return WRAPS_BYTES in handler[method] ? (handler as Handler & ByteLog) : undefined;
}

/** Reads any handler's log as bytes. The piece may end inside a character. */
export async function readLogBytes(handler: Handler, offset: number, maxBytes: number): Promise<LogBytes> {
  const byteLog = byteLogOf(handler, 'readLog');
  const piece = await (byteLog ? byteLog.readBytes(offset, maxBytes) : handler.readLog(offset, maxBytes));
  if (typeof piece === 'object' && piece !== null && 'text' in piece) {
    return { bytes: Buffer.from(piece.text), nextOffset: piece.nextOffset };
  }
  const bytes = Buffer.isBuffer(piece) ? piece : Buffer.from(piece ?? '');
  return { bytes, nextOffset: offset + bytes.length };
}

/** Reads whole characters: as many as fit into `maxBytes`, and at least one. */
export async function readLogText(
  handler: Handler,
  read: (offset: number, maxBytes: number) => Awaitable<Buffer>,
  offset = 0,
  maxBytes = DEFAULT_READ_BYTES,
): Promise<LogChunk> {
  expectInteger(offset, 'The offset', 0);
  const limit = Math.min(maxBytes === Infinity ? maxBytes : expectInteger(maxBytes, 'maxBytes', 1), MAX_READ_BYTES);
  const wanted = limit + LONGEST_CHARACTER;

  let bytes = await read(offset, wanted);
  let end = wholeCharactersEnd(bytes, limit);
  if (end < bytes.length && bytes.length <= limit && (await hasEnded(handler).catch(() => false))) {
    // The log stops inside a character, and no more bytes will come to complete it.
    bytes = await read(offset, wanted);
    end = bytes.length <= limit ? bytes.length : wholeCharactersEnd(bytes, limit);
  }
  return { text: bytes.toString('utf8', 0, end), nextOffset: offset + end };
}

function wholeCharactersEnd(bytes: Buffer, limit: number): number {
  let end = 0;
  for (let cut = limit; end === 0 && cut < limit + LONGEST_CHARACTER; cut++) {
    end = characterBoundary(bytes, Math.min(cut, bytes.length));
  }
  return end;
}

/** `end`, or the start of the UTF-8 character that it would cut through. */
export function characterBoundary(bytes: Uint8Array, end: number): number {
  for (let start = end - 1; start >= 0 && start > end - LONGEST_CHARACTER; start--) {
    const leadingOnes = Math.clz32(~((bytes[start] as number) << 24));
    if (leadingOnes !== 1) return leadingOnes <= LONGEST_CHARACTER && start + leadingOnes > end ? start : end;
  }
  return end;
}

/** Whether the handler's task is final. Throws if there is no such task. */
export async function hasEnded(handler: Handler): Promise<boolean> {
  const { queue } = handler[BINDING];
  if (queue) return queue.hasEnded();
  const status = await handler.get('status');
  if (status === undefined || status === null) throw new TaskNotFoundError(handler.getTaskId());
  return isFinal(status);
}
