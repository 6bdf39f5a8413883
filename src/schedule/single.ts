import type { Client } from '../client/client.ts';
import { isFinal } from '../common/types.ts';
import { runTag, type Schedule, type ScheduleFile, scheduleKey } from '../queue/schedules.ts';
import { describeRun, type ScheduledRun } from './overview.ts';
import { writeAsOwner } from './owner.ts';
import { addRun, scheduleAt, unfinishedRun } from './planning.ts';
import { pruneRuns } from './pruning.ts';
import { expectIdentifier } from './reporting.ts';
import { type LoadedFile, storeFile } from './storing.ts';

/** Runs one task beside its occurrences, as soon as its previous run has ended, and waits for it. */
export async function runSingle(client: Client, loaded: LoadedFile, identifier: string): Promise<ScheduledRun> {
  expectIdentifier(identifier, loaded.definitions);
  const key = scheduleKey(loaded.settings.name, identifier);
  const id = await addWhenFree(client, loaded, key);
  const run = await client.poller.until(function* (tx) {
    const task = yield* tx.existingTask(id);
    return isFinal(task.status) ? yield* describeRun(tx, task) : undefined;
  });
  await pruneRuns(await client.site(), [key]);
  return run as ScheduledRun;
}

async function addWhenFree(client: Client, loaded: LoadedFile, key: string): Promise<string> {
  for (;;) {
    const task = await writeAsOwner(client, function* (tx, owner) {
      yield* storeFile(tx, loaded, {});
      const [schedule, file] = (yield* scheduleAt(tx, key)) as [Schedule, ScheduleFile];
      return (yield* unfinishedRun(tx, schedule)) ? undefined : yield* addRun(tx, file, schedule, owner, tx.now);
    });
    if (task) return task.id;
    await client.poller.until(function* (tx) {
      return (yield* tx.get('unique', runTag(key))) ? undefined : true;
    });
  }
}
