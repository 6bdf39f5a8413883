import type { Client } from '../../client/client.ts';
import { waitForTasks } from '../../client/waiting.ts';
import { followLog } from '../../handler/follow-log.ts';
import type { Handler } from '../../handler/handler.ts';
import { byteLogOf, characterBoundary, readLogBytes } from '../../handler/read-log.ts';
import type { StatusRecord } from '../../queue/status-record.ts';
import { note, printBytes, printJsonLine } from '../output/print.ts';
import { expectCompleted } from '../waiting/verdict.ts';

const PIECE_BYTES = 1024 * 1024;

interface ShowOptions {
  offset: number;
  asJson: boolean;
}

/** Prints the log as it is now. */
export function showLog(handler: Handler, options: ShowOptions): Promise<void> {
  return printPieces(piecesSoFar(handler, options.offset), options);
}

/** Prints the log until the task has ended, and fails unless it completed. */
export async function showLogToEnd(client: Client, handler: Handler, options: ShowOptions): Promise<void> {
  const id = handler.getTaskId();
  process.once('SIGINT', () => {
    note(`\nTask ${id} goes on.\n  follow it:  taskfork logs -f ${id}\n  stop it:    taskfork cancel ${id}`);
    // Ending by the signal tells a calling script that it was interrupted too.
    process.kill(process.pid, 'SIGINT');
  });
  // Waiting from the start, so that inside a task the awaited one can borrow its slot.
  const [records] = await Promise.all([
    waitForTasks(client, [id], Infinity),
    printPieces(followLog(handler, options.offset), options),
  ]);
  expectCompleted([records[id] as StatusRecord], 1, 1);
}

export async function* piecesSoFar(handler: Handler, offset: number): AsyncGenerator<Buffer> {
  // Without an end, a task that writes faster than we print would keep this going.
  const end = (await byteLogOf(handler, 'readLog')?.logSize()) ?? Infinity;
  for (let position = offset; position < end; ) {
    const { bytes, nextOffset } = await readLogBytes(handler, position, Math.min(PIECE_BYTES, end - position));
    if (bytes.length === 0) return;
    yield bytes;
    position = nextOffset;
  }
}

async function printPieces(pieces: AsyncIterable<Buffer>, { offset, asJson }: ShowOptions): Promise<void> {
  if (asJson) return printChunks(pieces, offset);
  for await (const bytes of pieces) await printBytes(bytes);
}

/** As `readLog` gives them, one a line, and at least one. */
async function printChunks(pieces: AsyncIterable<Buffer>, offset: number): Promise<void> {
  let nextOffset = offset;
  let held = Buffer.alloc(0);
  const printUpTo = (end: number): Promise<void> => {
    const text = held.toString('utf8', 0, end);
    [held, nextOffset] = [held.subarray(end), nextOffset + end];
    return printJsonLine({ text, nextOffset });
  };
  for await (const bytes of pieces) {
    held = Buffer.concat([held, bytes]);
    await printUpTo(characterBoundary(held, held.length));
  }
  if (nextOffset === offset || held.length > 0) await printUpTo(held.length);
}
