import { existsSync } from 'node:fs';
import type { FSWatcher } from 'chokidar';
import { Alarm } from '../common/alarm.ts';
import { expectInteger } from '../common/expect.ts';
import { sizeOfFile } from '../common/files.ts';
import { BINDING } from './binding.ts';
import type { Handler } from './handler.ts';
import { byteLogOf, hasEnded, readLogBytes } from './read-log.ts';

const PIECE_BYTES = 256 * 1024;
const POLL_MS = 50;
const POLL_WHILE_WATCHING_MS = 250;

/** The log's bytes from an offset, as they are written, until the task has ended or the signal fires. */
export async function* followLog(handler: Handler, offset: number, signal?: AbortSignal): AsyncGenerator<Buffer> {
  let position = expectInteger(offset, 'The offset', 0);
  const alarm = new Alarm();
  const stopListening = handler[BINDING].queue?.onChange(alarm.ring);
  signal?.addEventListener('abort', alarm.ring);
  let watcher: FSWatcher | undefined;
  let hasRead = false;
  let isLastPass = false;

  try {
    while (!signal?.aborted) {
      const { bytes, nextOffset } = await readLogBytes(handler, position, PIECE_BYTES);
      position = nextOffset;
      if (bytes.length > 0) {
        hasRead = true;
        yield bytes;
        continue;
      }
      // Someone has emptied the file, as logrotate does.
      const file = await byteLogOf(handler, 'readLog')?.logFile?.();
      if (hasRead && file !== undefined && sizeOfFile(file) < position) {
        position = 0;
        continue;
      }
      // The log of a task that has been cleaned meanwhile is empty too, and asking again throws for that.
      if (isLastPass) return void (await hasEnded(handler));
      // The log is stored before the outcome, so one more pass after the end gets all of it.
      isLastPass = await hasEnded(handler);
      if (isLastPass) continue;
      watcher ??= await watchLogFile(file, alarm.ring);
      await alarm.sleep(watcher ? POLL_WHILE_WATCHING_MS : POLL_MS);
    }
  } finally {
    signal?.removeEventListener('abort', alarm.ring);
    stopListening?.();
    await watcher?.close();
  }
}

async function watchLogFile(file: string | undefined, listener: () => void): Promise<FSWatcher | undefined> {
  // For a missing file chokidar would list the whole folder.
  if (file === undefined || !existsSync(file)) return undefined;
  const { watch } = await import('chokidar');
  // `change` events are throttled and `raw` ones are not. If watching fails, the poll still gets everything.
  return watch(file).on('raw', listener).on('ready', listener).on('error', listener);
}
