// Reads a started file again, and stores what it now says.
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { digestOf } from '../common/digest.ts';
import { messageOf } from '../common/errors.ts';
import { builtFile } from '../common/require.ts';
import type { Site } from '../queue/open.ts';
import type { ScheduleFile } from '../queue/schedules.ts';
import { readScheduleText } from './file/text.ts';
import { pruneRuns } from './pruning.ts';
import { type LoadedFile, storeFile } from './storing.ts';

export type FileOnDisk = ScheduleFile & { path: string };

/** It has neither if the file says what is stored already. */
export interface Reading {
  loaded?: LoadedFile;
  problem?: string;
}

/** Never rejects. */
export async function reread({ home }: Site, { path, digest, localTimezone }: FileOnDisk): Promise<Reading> {
  try {
    const text = readScheduleText(path);
    if (digestOf(text) === digest) return {};
    const thread = new Worker(builtFile('schedule.cjs'), { workerData: [path, text, localTimezone], execArgv: [] });
    const [loaded] = (await once(thread, 'message')) as [LoadedFile];
    if ((loaded.queue && loaded.queue !== home.queueUrl) || (home.queueUrl && !loaded.isNamed)) {
      return { problem: `${path} no longer fits the queue that it was started on. Stop it, and start it again.` };
    }
    return { loaded };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}

export async function storeReading(site: Site, file: FileOnDisk, { loaded, problem }: Reading): Promise<void> {
  const keys = await site.queue.write(function* (tx) {
    const current = yield* tx.get('scheduleFile', file.name);
    // It may have been stopped or taken over meanwhile.
    if (!current?.startedBy || current.path !== file.path || current.host !== file.host) return [];
    if (loaded) return yield* storeFile(tx, loaded, {});
    if (problem !== current.problem) tx.put('scheduleFile', file.name, { ...current, problem });
    return [];
  });
  await pruneRuns(site, keys);
}
