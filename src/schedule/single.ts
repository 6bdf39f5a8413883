import type { Client } from '../client/client.ts';
import { waitOn } from '../client/waiting.ts';
import { isFinal } from '../common/types.ts';
import { runTag, type Schedule, type ScheduleFile, scheduleKey } from '../queue/schedules.ts';
import { describeRun, type ScheduledRun } from './overview.ts';
import { writeAsOwner } from './owner.ts';
import { addRun, scheduleAt, unfinishedRun } from './planning.ts';
import { keepUntilReported, pruneRuns } from './pruning.ts';
import { expectIdentifier } from './reporting.ts';
import { type LoadedFile, storeFile } from './storing.ts';

/** Runs one task beside its occurrences, as soon as its previous run has ended, and waits for it. */
export async function runSingle(client: Client, loaded: LoadedFile, identifier: string): Promise<ScheduledRun> {
  expectIdentifier(identifier, loaded.definitions);
  const key = scheduleKey(loaded.settings.name, identifier);
  const id = await addWhenFree(client, loaded, key);
  const run = await waitOn(client, [id], function* (tx) {
    const task = yield* tx.existingTask(id);
    return isFinal(task.status) ? yield* describeRun(tx, task) : undefined;
  });
  await pruneRuns(await client.site(), [key], new Set([id]));
  return run;
}

async function addWhenFree(client: Client, loaded: LoadedFile, key: string): Promise<string> {
  for (;;) {
    const { id, isPrevious } = await writeAsOwner(client, function* (tx, owner) {
      yield* storeFile(tx, loaded, {});
      const [schedule, file] = (yield* scheduleAt(tx, key)) as [Schedule, ScheduleFile];
      const previous = yield* unfinishedRun(tx, schedule);
      if (previous) return { id: previous, isPrevious: true };
      const { id } = yield* addRun(tx, file, schedule, owner, tx.now);
      yield* keepUntilReported(tx, key, id);
      return { id, isPrevious: false };
    });
    if (!isPrevious) return id;
    await waitOn(client, [id], function* (tx) {
      return (yield* tx.get('unique', runTag(key))) === id ? undefined : true;
    });
  }
}
