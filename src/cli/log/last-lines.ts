import type { Handler } from '../../handler/handler.ts';
import { type ByteLog, byteLogOf, readLogBytes } from '../../handler/read-log.ts';

const NEWLINE = 0x0a;
const PIECE_BYTES = 64 * 1024;
const SCAN_BYTES = 1024 * 1024;

/** The offset at which the log's last lines start, but no further than `maxBytes` from its end. */
export async function offsetOfLastLines(handler: Handler, count: number, maxBytes = Infinity): Promise<number> {
  const byteLog = byteLogOf(handler, 'readLog');
  return byteLog ? searchBackwards(byteLog, count, maxBytes) : searchForwards(handler, count, maxBytes);
}

async function searchBackwards(log: ByteLog, count: number, maxBytes: number): Promise<number> {
  const size = await log.logSize();
  const floor = Math.max(size - maxBytes, 0);
  if (count === 0) return size;
  let wanted = count;
  // The last byte belongs to the last line, newline or not.
  for (let end = size - 1; end > floor; end -= PIECE_BYTES) {
    const start = Math.max(end - PIECE_BYTES, floor);
    const bytes = await log.readBytes(start, end - start);
    for (let at = bytes.lastIndexOf(NEWLINE); at !== -1; at = bytes.subarray(0, at).lastIndexOf(NEWLINE)) {
      if (--wanted === 0) return start + at + 1;
    }
  }
  return floor;
}

/** A custom handler can't say where its log ends. */
async function searchForwards(handler: Handler, count: number, maxBytes: number): Promise<number> {
  let starts = [0];
  for (let offset = 0; ; ) {
    const { bytes, nextOffset } = await readLogBytes(handler, offset, SCAN_BYTES);
    if (bytes.length === 0) {
      const bounds = starts.at(-1) === offset ? starts : [...starts, offset];
      return Math.max(bounds.at(-count - 1) ?? 0, offset - maxBytes);
    }
    for (let at = bytes.indexOf(NEWLINE); at !== -1; at = bytes.indexOf(NEWLINE, at + 1)) starts.push(offset + at + 1);
    starts = starts.slice(-count - 1);
    offset = nextOffset;
  }
}
