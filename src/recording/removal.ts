import { forEachWithHandler, withHandler } from '../attach/rebuild.ts';
import { messageOf, StorageError } from '../common/errors.ts';
import { removeFile } from '../common/files.ts';
import { maskPasswords } from '../common/mask.ts';
import { localize } from '../queue/hosts/localize.ts';
import type { Site } from '../queue/open.ts';
import type { StoredTask } from '../queue/task.ts';
import { doom, removeDoomed } from '../queue/transitions/remove.ts';
import { removeSpool, spoolFileOf } from './spool.ts';

const REMEDY =
  "Mend that, or clean with --force (the option force), which removes the task and leaves its log and values in the handler's store.";

/**
 * Removes those of the tasks that are final, with their logs and values, and returns their ids.
 * A task whose handler fails stays, and the first such failure is thrown once the others are gone.
 * With `onLeftBehind` it goes too, and that is told what remains.
 */
export async function removeTasks(
  site: Site,
  ids: string[],
  onLeftBehind?: (message: string) => void,
): Promise<string[]> {
  const doomed = await site.queue.write((tx) => doom(tx, ids));
  const removed: string[] = [];
  let failure: StorageError | undefined;
  await forEachWithHandler(doomed, async (task) => {
    try {
      await removeData(site, localize(site.queue.host, task));
    } catch (cause) {
      const reason = `because its handler failed (${maskPasswords(messageOf(cause))})`;
      if (!onLeftBehind) {
        failure ??= new StorageError(`Task ${task.id} was not cleaned, ${reason}. ${REMEDY}`, { cause });
        return;
      }
      onLeftBehind(`The log and values of task ${task.id} are left in its handler's store, ${reason}.`);
    }
    removed.push(task.id);
  });
  await site.queue.write((tx) => removeDoomed(tx, removed));
  if (failure) throw failure;
  return removed;
}

async function removeData({ home, cluster }: Site, { id, handler, logName }: StoredTask): Promise<void> {
  if (logName !== undefined && cluster) {
    await cluster.logOf(id).remove();
    removeSpool(home.logFile(logName));
  } else if (logName !== undefined) removeFile(home.logFile(logName));
  if (!handler) return;
  removeSpool(spoolFileOf(home, id));
  await withHandler(handler, id, (opened) => opened.remove());
}
