import { closeSync, constants, writeSync } from 'node:fs';
import { openPrivateFile, readFileRange, readTextFile, removeFile } from '../common/files.ts';
import type { Awaitable } from '../common/types.ts';
import { characterBoundary } from '../handler/read-log.ts';
import type { Home } from '../home/home.ts';
import { persistWithHandler } from './persist.ts';

/** Where a pump delivers: raw bytes for a built-in handler, and lines for a custom one. */
export type LogSink = { bytes(bytes: Buffer): Awaitable<unknown> } | { line(line: string): Awaitable<unknown> };

/** A longer line is delivered in pieces, so that memory stays flat. */
const PIECE_BYTES = 1024 * 1024;
const NEWLINE = 0x0a;

export const spoolFileOf = (home: Home, id: string): string => home.path('spools', `${id}.log`);

export function removeSpool(home: Home, id: string): void {
  // The offset goes first: left alone, it would make the next spool's start look delivered.
  removeFile(`${spoolFileOf(home, id)}.offset`);
  removeFile(spoolFileOf(home, id));
}

/**
 * Carries a task's output to a handler that is not a plain file. The output lands in a local file first, and the pump
 * notes how far it has got, so another process can deliver the rest if this one is killed.
 */
export class LogPump {
  readonly spoolFile: string;
  readonly #sink: LogSink;
  readonly #offsetDescriptor: number;
  #offset: number;
  #isClosed = false;

  constructor(spoolFile: string, sink: LogSink) {
    this.spoolFile = spoolFile;
    this.#sink = sink;
    this.#offset = Number(readTextFile(`${spoolFile}.offset`) ?? 0);
    this.#offsetDescriptor = openPrivateFile(`${spoolFile}.offset`, constants.O_WRONLY | constants.O_CREAT);
  }

  /** Delivers one piece, and says whether there was one. Until `isLast`, a line without its end is held back. */
  async deliverPiece(isLast = false): Promise<boolean> {
    const piece = readFileRange(this.spoolFile, this.#offset, PIECE_BYTES);
    if (piece.length === 0 || this.#isClosed) return false;
    if ('bytes' in this.#sink) {
      await this.#sink.bytes(piece);
      this.#advance(piece.length);
      return true;
    }

    let start = 0;
    for (let end = piece.indexOf(NEWLINE); end >= 0 && !this.#isClosed; end = piece.indexOf(NEWLINE, start)) {
      await this.#sink.line(piece.toString('utf8', start, end));
      this.#advance(end + 1 - start);
      start = end + 1;
    }
    const isFull = piece.length === PIECE_BYTES;
    if (start > 0 || !(isFull || isLast)) return start > 0;
    const end = isFull ? characterBoundary(piece, piece.length) : piece.length;
    await this.#sink.line(piece.toString('utf8', 0, end));
    this.#advance(end);
    return true;
  }

  /**
   * Delivers all that is left, one call at a time through `inTurn`. If the handler stays down, the spool is kept and
   * the answer is a warning.
   */
  async finish(inTurn: <T>(call: () => Promise<T>) => Promise<T>): Promise<string | undefined> {
    let problem: string | undefined;
    for (let isDone = false; !isDone; ) {
      const offset = this.#offset;
      problem = await persistWithHandler(async () => {
        isDone = !(await inTurn(() => this.deliverPiece(true)));
      });
      // A handler that is slow but getting on is not down.
      if (problem !== undefined && this.#offset === offset) break;
    }
    this.#isClosed = true;
    closeSync(this.#offsetDescriptor);
    return (
      problem && `The handler could not store the whole log (${problem}). The output is kept in ${this.spoolFile}.`
    );
  }

  #advance(length: number): void {
    if (this.#isClosed) return;
    this.#offset += length;
    writeSync(this.#offsetDescriptor, String(this.#offset), 0);
  }
}
