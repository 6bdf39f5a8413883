import { steadyNow } from '../common/clock.ts';
import type { Awaitable } from '../common/types.ts';
import { type ByteLog, characterBoundary } from '../handler/read-log.ts';
import type { Spool } from './spool.ts';

/** Delivers some of a spool that has undelivered bytes, and says whether it did. `isLast` means that no more will come. */
export type Sink = (spool: Spool, isLast: boolean) => Promise<boolean>;

const PIECE_BYTES = 1024 * 1024;
/** A longer line is delivered as several, so that memory stays flat. */
const MAX_LINE_BYTES = 8 * 1024 * 1024;
/** The task's own calls on its handler wait no longer than this behind a backlog of lines. */
const TURN_MS = 50;
const NEWLINE = 0x0a;

/** Raw bytes, for a built-in handler. */
export function byteSink(log: ByteLog): Sink {
  return async (spool) => {
    if (spool.inFlight) {
      // An error or a kill cut the last delivery short. What did arrive must not be sent again.
      const arrived = await log.readBytes(spool.inFlight.logSize, spool.inFlight.length);
      spool.noteDelivered(arrived.equals(spool.peek(arrived.length)) ? arrived.length : 0);
      if (spool.undeliveredSize() === 0) return true;
    }
    const piece = spool.peek(PIECE_BYTES);
    spool.noteInFlight({ logSize: await log.logSize(), length: piece.length });
    await log.appendBytes(piece);
    spool.noteDelivered(piece.length);
    return true;
  };
}

/** Whole lines, for a custom handler. Until the last delivery, a line without its end is held back. */
export function lineSink(writeLine: (line: string) => Awaitable<unknown>): Sink {
  let heldBackAt = -1;
  return async (spool, isLast) => {
    const spoolSize = spool.offset + spool.undeliveredSize();
    if (spoolSize === heldBackAt && !isLast) return false;
    let piece = spool.peek(PIECE_BYTES);
    if (piece.length === PIECE_BYTES && !piece.includes(NEWLINE)) piece = spool.peek(MAX_LINE_BYTES);

    const turnEnd = steadyNow() + TURN_MS;
    let start = 0;
    for (let end = piece.indexOf(NEWLINE); end >= 0; end = piece.indexOf(NEWLINE, start)) {
      await writeLine(piece.toString('utf8', start, end));
      spool.noteDelivered(end + 1 - start);
      start = end + 1;
      if (spool.isClosed || steadyNow() > turnEnd) break;
    }
    if (start > 0) return true;

    const isFull = piece.length === MAX_LINE_BYTES;
    if (!isFull && !isLast) {
      heldBackAt = spoolSize;
      return false;
    }
    const end = isFull ? characterBoundary(piece, piece.length) : piece.length;
    await writeLine(piece.toString('utf8', 0, end));
    spool.noteDelivered(end);
    return true;
  };
}
