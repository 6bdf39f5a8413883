import type { TaskHandler } from '../../handler/handler.ts';
import {
  byteLogOf,
  characterBoundary,
  LONGEST_CHARACTER,
  type LogChunk,
  readLogBytes,
} from '../../handler/read-log.ts';

export interface LogEnd extends LogChunk {
  /** Where the text starts. If that is past the offset that was asked for, what lies between was skipped. */
  offset: number;
}

/** The log from `from`, or only about its last `maxBytes` if there is more. */
export async function readLogEnd(handler: TaskHandler, from: number, maxBytes: number): Promise<LogEnd> {
  const size = await (byteLogOf(handler, 'readLog')?.logSize() ?? searchForSize(handler, from));
  const offset = size - maxBytes > from ? await startOfCharacter(handler, size - maxBytes) : from;
  return { ...(await handler.readLog(offset, maxBytes + LONGEST_CHARACTER)), offset };
}

async function startOfCharacter(handler: TaskHandler, offset: number): Promise<number> {
  const start = Math.max(offset - LONGEST_CHARACTER, 0);
  // A custom handler gives only text, in which the pieces of a character can't be told.
  const bytes = await byteLogOf(handler, 'readLog')?.readBytes(start, LONGEST_CHARACTER);
  return bytes ? start + characterBoundary(bytes, offset - start) : offset;
}

/** A custom handler does not tell its log's size. Doubling and then halving a step finds it in a few small reads. */
async function searchForSize(handler: TaskHandler, known: number): Promise<number> {
  const reaches = async (size: number): Promise<boolean> => (await readLogBytes(handler, size - 1, 1)).bytes.length > 0;
  let size = known;
  let step = 1;
  for (; Number.isSafeInteger(size + step) && (await reaches(size + step)); step *= 2) size += step;
  for (step /= 2; step >= 1; step /= 2) if (await reaches(size + step)) size += step;
  return size;
}
