import { withLogChunks } from '../attach/adapt.ts';
import { defaultHandlerFor } from '../attach/default-handler.ts';
import { openOnDemand } from '../attach/on-demand.ts';
import { isCustom, rebuildHandler } from '../attach/rebuild.ts';
import { TaskNotFoundError } from '../common/errors.ts';
import { BINDING } from '../handler/binding.ts';
import { Handler, type TaskHandler } from '../handler/handler.ts';
import { localize } from '../queue/hosts/localize.ts';
import { setPercent } from '../queue/transitions/values.ts';
import type { Client } from './client.ts';
import { readTask } from './reading.ts';
import { expectProgress, isSettled, lendSlotTo } from './waiting.ts';

/** A task's handler, for a process other than the task's own. */
export async function attachTo(client: Client, id: string): Promise<TaskHandler> {
  // biome-ignore lint/correctness/useYield: the task is all that is needed.
  const { handler: ref } = await readTask(client, id, function* (tx, task) {
    return localize(tx.host, task);
  });
  const site = await client.site();
  const handler = withLogChunks(ref ? await rebuildHandler(ref, id) : defaultHandlerFor(site, id));
  handler[BINDING].queue = {
    hasEnded: () =>
      client.read(function* (tx) {
        if (isSettled(yield* tx.existingTask(id))) return true;
        yield* expectProgress(tx, client.home, id);
        return false;
      }),
    expectTask: () =>
      client.read(function* (tx) {
        if ((yield* tx.existingTask(id)).doomed) throw new TaskNotFoundError(id);
      }),
    onChange(listener): () => void {
      // Whoever follows a task waits for it.
      const stopLending = lendSlotTo(client, id);
      const stopListening = site.queue.onChange(listener);
      return () => {
        stopListening();
        stopLending();
      };
    },
    setPercent: ref && ((percent) => client.write((tx) => setPercent(tx, id, percent))),
  };
  const hasConnection = handler.open !== Handler.prototype.open || handler.close !== Handler.prototype.close;
  return isCustom(ref) && hasConnection ? openOnDemand(handler) : handler;
}
