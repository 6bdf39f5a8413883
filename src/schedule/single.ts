import type { Client } from '../client/client.ts';
import { waitOn } from '../client/waiting.ts';
import { isFinal } from '../common/types.ts';
import type { Steps } from '../queue/contract.ts';
import { type Definition, runTag, type ScheduleFile, scheduleKey } from '../queue/schedules.ts';
import type { Transaction } from '../queue/transaction.ts';
import { describeRun, type ScheduledRun } from './overview.ts';
import { writeAsOwner } from './owner.ts';
import { addRun, unfinishedRun } from './planning.ts';
import { keepUntilReported, pruneRuns } from './pruning.ts';
import { expectIdentifier } from './reporting.ts';
import { type LoadedFile, storeFile } from './storing.ts';

/** Runs one task beside its occurrences, as soon as its previous run has ended, and waits for it. */
export async function runSingle(client: Client, loaded: LoadedFile, identifier: string): Promise<ScheduledRun> {
  const definition = expectIdentifier(identifier, loaded.definitions);
  const key = scheduleKey(loaded.settings.name, identifier);
  const id = await addWhenFree(client, loaded, definition, key);
  const run = await waitOn(client, [id], function* (tx) {
    const task = yield* tx.existingTask(id);
    return isFinal(task.status) ? yield* describeRun(tx, task) : undefined;
  });
  await pruneRuns(await client.site(), [key], new Set([id]));
  return run;
}

async function addWhenFree(client: Client, loaded: LoadedFile, definition: Definition, key: string): Promise<string> {
  for (;;) {
    const { id, isPrevious } = await writeAsOwner(client, function* (tx, owner) {
      if (!(yield* mayBeStoredFromElsewhere(tx, loaded))) yield* storeFile(tx, loaded, {});
      const file = (yield* tx.get('scheduleFile', loaded.settings.name)) as ScheduleFile;
      // A task that only this copy of the file has is kept as history, and never planned.
      const schedule = (yield* tx.get('schedule', key)) ?? { ...definition, file: file.name, runs: [], removed: true };
      const previous = yield* unfinishedRun(tx, schedule);
      if (previous) return { id: previous, isPrevious: true };
      const { id } = yield* addRun(tx, file, schedule, owner, tx.now, { ...definition.spec, root: tx.host.sourceRoot });
      yield* keepUntilReported(tx, key, id);
      return { id, isPrevious: false };
    });
    if (!isPrevious) return id;
    await waitOn(client, [id], function* (tx) {
      return (yield* tx.get('unique', runTag(key))) === id ? undefined : true;
    });
  }
}

/** Only `start` and `run` take a name over. A configuration that is an object has no path to be recognized by. */
function* mayBeStoredFromElsewhere(tx: Transaction, { settings: { name, path }, isNamed }: LoadedFile): Steps<boolean> {
  const known = isNamed ? yield* tx.get('scheduleFile', name) : undefined;
  return known !== undefined && (path === undefined || known.path !== path || known.host !== tx.host.id);
}
