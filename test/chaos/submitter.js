// Submits the units on its stdin, and testifies to each id that it is given. It prints a dot as it begins each unit.
import { writeSync } from 'node:fs';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { FileHandler, JsonHandler, MongoHandler, Task } from 'taskfork';
import { testify } from './evidence.js';
import { GROUP_LIMITS } from './plan.js';

const PAUSE_MS = 15;
const HANG_MS = 400;

const { units, folder, receiverUrl, mongoUrl } = await json(process.stdin);
const here = (name) => fileURLToPath(new URL(name, import.meta.url));

const HANDLERS = {
  file: () => new FileHandler({ dir: `${folder}/file-handler` }),
  json: () => new JsonHandler({ file: `${folder}/json-handler/tasks.json` }),
  mongo: () => new MongoHandler({ url: mongoUrl }),
};

function workOf(params) {
  const { kind, key, steps, trouble, recovers } = params;
  if (kind === 'http') return Task.http({ url: receiverUrl, data: params });
  if (kind !== 'command') return `${here('work.js')}#${kind}`;
  return Task.command(['sh', here('work.sh'), ...[folder, key, steps, trouble, recovers].map(String)]);
}

function argumentsOf(task, after) {
  const { key, attempts, priority, delay, lock, isolate, handler, trouble } = task;
  const params = { ...task, folder };
  const options = { name: key, priority, delay, lock, isolate, after, handler: HANDLERS[handler]?.() };
  if (attempts > 1) options.retry = { attempts, delay: 20 };
  if (trouble === 'hangs') options.timeout = HANG_MS;
  return [workOf(params), params, options];
}

function acknowledge(tasks, ids) {
  for (const [index, { key }] of tasks.entries()) testify(folder, key, ids[index], 'acknowledged');
}

const CALLS = {
  execute: async ({ tasks }) => acknowledge(tasks, [await Task.execute(...argumentsOf(tasks[0]))]),
  run: async ({ tasks }) => acknowledge(tasks, [await Task.run(...argumentsOf(tasks[0]))]),
  async batch({ tasks }) {
    const items = tasks
      .map((task) => argumentsOf(task))
      .map(([work, params, options]) => ({ work, params, ...options }));
    acknowledge(tasks, await Task.batch(items).dispatch());
  },
  async group({ tasks, group: name, allowsFailures }) {
    const group = Task.group(name)
      .concurrency(GROUP_LIMITS[name] ?? null)
      .allowFailures(allowsFailures);
    for (const task of tasks) group.add(...argumentsOf(task));
    acknowledge(tasks, await group.dispatch());
  },
  async chain({ tasks }) {
    let previous;
    for (const task of tasks) {
      previous = await Task.execute(...argumentsOf(task, previous));
      acknowledge([task], [previous]);
    }
  },
};

for (const unit of units) {
  writeSync(1, '.');
  await CALLS[unit.call](unit);
  await sleep(PAUSE_MS);
}
