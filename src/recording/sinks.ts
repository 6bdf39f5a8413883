import { steadyNow } from '../common/clock.ts';
import type { Awaitable } from '../common/types.ts';
import { type ByteLog, characterBoundary } from '../handler/read-log.ts';
import type { InFlight, Spool } from './spool.ts';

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
    const gapAt = spool.inFlight && (await skipArrived(log, spool, spool.inFlight));
    if (spool.undeliveredSize() === 0) return true;
    const piece = spool.peek(PIECE_BYTES);
    spool.noteInFlight({ logSize: gapAt ?? (await log.logSize()), length: piece.length });
    // What a killed process sent to a server may yet arrive. Only one of the two can fill the gap.
    if (gapAt === undefined || !log.appendBytesAt) await log.appendBytes(piece);
    else if (!(await log.appendBytesAt(gapAt, piece))) return true;
    spool.noteDelivered(piece.length);
    return true;
  };
}

/** After an error or a kill, counts what did arrive as delivered. The answer is the log's offset for any that did not. */
async function skipArrived(log: ByteLog, spool: Spool, { logSize, length }: InFlight): Promise<number | undefined> {
  const arrived = await log.readBytes(logSize, length);
  const isOurs = arrived.equals(spool.peek(arrived.length));
  spool.noteDelivered(isOurs ? arrived.length : 0);
  return isOurs && arrived.length < length ? logSize + arrived.length : undefined;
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
