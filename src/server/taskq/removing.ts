import { cancelTasks } from '../../client/cancelling.ts';
import type { Client } from '../../client/client.ts';
import type { StoredTask } from '../../queue/task.ts';
import { Refusal } from '../replies.ts';
import { busyChannels, TASKQ_TAG, unfinishedIn } from './channels.ts';

export async function removeTask(client: Client, id: string): Promise<string> {
  const cancelled = await cancelTasks(client, function* (tx) {
    const task = yield* tx.task(id);
    return task?.tag === TASKQ_TAG ? [task] : [];
  });
  if (cancelled.length > 0) return `Task ${id} is cancelled.`;
  throw new Refusal(404, 'id', `No unfinished task has the id ${JSON.stringify(id)}. GET /list shows those there are.`);
}

/** Cancels the unfinished tasks of these channels, or of all. The answer has a message for each channel. */
export async function clearChannels(client: Client, channels?: string[]): Promise<string[]> {
  let messages: string[] = [];
  await cancelTasks(client, function* (tx) {
    const found: StoredTask[][] = [];
    messages = [];
    for (const channel of channels ?? (yield* busyChannels(tx))) {
      const { tasks } = yield* unfinishedIn(tx, channel);
      found.push(tasks);
      const count = `${tasks.length} ${tasks.length === 1 ? 'task' : 'tasks'}`;
      if (channels || tasks.length > 0) messages.push(`Cancelled ${count} in the channel ${channel}.`);
    }
    return found.flat();
  });
  return messages;
}
