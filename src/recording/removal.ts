import { forEachWithHandler, withHandler } from '../attach/rebuild.ts';
import { messageOf, StorageError } from '../common/errors.ts';
import { removeFile } from '../common/files.ts';
import { localize } from '../queue/hosts/localize.ts';
import type { Site } from '../queue/open.ts';
import type { StoredTask } from '../queue/task.ts';
import { doom, removeDoomed } from '../queue/transitions/remove.ts';
import { removeSpool, spoolFileOf } from './spool.ts';

/**
 * Removes those of the tasks that are final, with their logs and values, and returns their ids.
 * A task whose handler fails stays, and the first such failure is thrown once the others are gone.
 */
export async function removeTasks(site: Site, ids: string[]): Promise<string[]> {
  const doomed = await site.queue.write((tx) => doom(tx, ids));
  const removed: string[] = [];
  let failure: StorageError | undefined;
  await forEachWithHandler(doomed, async (task) => {
    try {
      await removeData(site, localize(site.queue.host, task));
      removed.push(task.id);
    } catch (cause) {
      const message = `Task ${task.id} was not cleaned, because its handler failed: ${messageOf(cause)}`;
      failure ??= new StorageError(message, { cause });
    }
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
  await withHandler(home, handler, id, (opened) => opened.remove());
  removeSpool(spoolFileOf(home, id));
}
