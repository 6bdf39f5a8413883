import { listFolder, removeFile } from '../common/files.ts';
import { environmentsSavedBefore, removeEnvironment } from '../home/environments.ts';
import { listExitNotes, removeExitNote } from '../home/exit-notes.ts';
import { keyOf } from '../process/identity.ts';
import { runningOnThisHost } from '../queue/listing.ts';
import type { Site } from '../queue/open.ts';
import { unwatchChanges } from '../queue/transitions/changes.ts';
import { dropUnusedEnvironments } from '../queue/transitions/environments.ts';
import { onlySubmits } from '../queue/transitions/hosts.ts';
import { EXPIRY_LINE } from '../queue/transitions/lines.ts';
import { removeTasks } from '../recording/removal.ts';

const AT_ONCE = 500;
const ABANDONED_AFTER_MS = 60 * 60 * 1000;

/** Drops some of what has outlived its use, and says whether there is more. */
export async function keepHouse(site: Site): Promise<boolean> {
  const { home, queue } = site;
  // Listed first: a note that is written later belongs to a worker that the queue may still show as running.
  const notes = listExitNotes(home);
  // The write folds the journal that is in use, so any that is left after it has lost its writer to a kill.
  const journals = listFolder(home.journalsDir);
  const { environments, expired, running } = await queue.write(function* (tx) {
    yield* unwatchChanges(tx);
    const expiring = yield* tx.find({ by: 'line', line: EXPIRY_LINE, limit: 1 });
    const isAnyDue = (expiring[0]?.rank ?? Infinity) <= tx.now;
    const front = isAnyDue ? yield* tx.find({ by: 'line', line: EXPIRY_LINE, limit: AT_ONCE }) : [];
    return {
      environments: yield* dropUnusedEnvironments(tx, AT_ONCE),
      expired: front.filter(({ rank }) => (rank as number) <= tx.now).map(({ id }) => id),
      running: notes.length > 0 ? yield* runningOnThisHost(tx) : [],
    };
  });

  for (const name of environments) removeEnvironment(home, name);
  for (const name of journals) removeFile(`${home.journalsDir}/${name}`);
  const holders = new Set(running.map(({ claim }) => keyOf(claim.holder)));
  for (const key of notes) if (!holders.has(key) && !key.endsWith('.tmp')) removeExitNote(home, key);
  if (expired.length > 0) await removeTasks(site, expired);
  return environments.length === AT_ONCE || expired.length === AT_ONCE;
}

/** Whether other hosts have yet to end tasks whose environments are in this home, where only its manager can drop them. */
export async function keepsEnvironmentsForOthers({ home, queue, cluster }: Site): Promise<boolean> {
  if (!cluster) return false;
  const names = environmentsSavedBefore(home, Infinity);
  return queue.read(function* (tx) {
    for (const name of onlySubmits(tx) ? names : []) if ((yield* tx.get('environment', name))?.users) return true;
    return false;
  });
}

/** Removes the environments of submitters that were killed before they had stored a task. */
export async function removeAbandonedEnvironments({ home, queue }: Site): Promise<void> {
  for (const name of environmentsSavedBefore(home, Date.now() - ABANDONED_AFTER_MS)) {
    if (!(await queue.read((tx) => tx.get('environment', name)))) removeEnvironment(home, name);
  }
}
