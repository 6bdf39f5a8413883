// Turns orders into the library's own tasks.
import type { Environment } from '../../client/contexts.ts';
import { maskPasswords } from '../../common/mask.ts';
import { taskqOptionsOf } from '../../delivery/taskq-record.ts';
import type { TaskSpec } from '../../queue/task.ts';
import { setDefaultConcurrency } from '../../queue/transitions/settings.ts';
import type { BatchItem, TaskDraft, TaskOptions } from '../../task/options.ts';
import type { TaskManager } from '../../task/task-manager.ts';
import type { HttpWork } from '../../work/reference.ts';
import { callbackGroupOf, groupOf, TASKQ_TAG } from './channels.ts';
import type { Order } from './order.ts';

const KEEP_SUCCESSES_FOR_MS = 24 * 60 * 60 * 1000;
const CALLBACK_SLOTS = 4;
/** A task that must not be sent twice still wants its failure heard of. */
const LEAST_CALLBACK_RETRIES = 3;

export interface Added {
  id: string;
  name: string;
  url: string;
}

/** Stores all the orders or none. */
export async function addOrders(
  { client, submitter }: TaskManager,
  environment: Environment,
  channel: string,
  orders: Order[],
): Promise<Added[]> {
  if (orders.length === 0) return [];
  if (orders.some(({ failureCallback }) => failureCallback)) {
    await client.write((tx) => setDefaultConcurrency(tx, CALLBACK_SLOTS, callbackGroupOf(channel)));
  }
  const ids = await submitter.enqueue(draftsOf(orders, channel), {
    isList: true,
    environment,
    limit: { group: groupOf(channel), concurrency: 1, isDefault: true },
    amend: (spec, index) => markAsServed(spec, orders[index] as Order),
  });
  return orders.map(({ name, url }, index) => ({ id: ids[index] as string, name, url: maskPasswords(url) }));
}

// Orders that go to one place share their work, which is then checked and stored once.
function draftsOf(orders: Order[], channel: string): TaskDraft[] {
  const works = new Map<string, HttpWork>();
  return orders.map((order) => {
    const { url, method, headers, startAt } = order;
    const key = JSON.stringify([url, method, headers, startAt]);
    if (!works.has(key)) works.set(key, { kind: 'http', url, method, headers });
    return { work: works.get(key) as HttpWork, params: undefined, options: optionsOf(order, channel) };
  });
}

function optionsOf(order: Order, channel: string): TaskOptions {
  const { name, times, every, timeout } = order;
  return {
    name,
    group: groupOf(channel),
    runAt: order.startAt,
    timeout,
    retry: { attempts: order.retry + 1, delay: order.retryDelay, multiplier: 1 },
    repeat: times === 1 && every === 0 ? undefined : { every, times: times || undefined },
    onFailure: order.failureCallback ? callbackOf(order, channel) : undefined,
  };
}

function callbackOf({ failureCallback, retry, retryDelay, timeout }: Order, channel: string): BatchItem {
  return {
    work: { kind: 'http', url: failureCallback, method: 'POST', headers: {} },
    name: 'failure callback',
    group: callbackGroupOf(channel),
    // Where the task has no limit, the library's default.
    timeout: timeout || undefined,
    retry: { attempts: Math.max(retry, LEAST_CALLBACK_RETRIES) + 1, delay: retryDelay, multiplier: 1 },
  };
}

function markAsServed(spec: TaskSpec, { data, errorLog, startAt }: Order): void {
  spec.params = data;
  spec.tag = TASKQ_TAG;
  spec.keepFor = KEEP_SUCCESSES_FOR_MS;
  (spec.work as HttpWork).served = { errorLog, startAt };
  if (!spec.onFailure) return;
  spec.onFailure.keepFor = KEEP_SUCCESSES_FOR_MS;
  (spec.onFailure.work as HttpWork).served = { errorLog, failedOptions: taskqOptionsOf(spec) };
}
