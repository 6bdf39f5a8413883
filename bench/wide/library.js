// Runs in a process of its own. A scenario gives the milliseconds that it takes at a size.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { FileHandler, JsonHandler, MongoHandler, Task, TaskManager } from '../../dist/index.js';
import { FlatFileHandler } from '../../test/handlers/flat-file-handler.js';
import { sample, timeOf, times } from '../lib/figures.js';
import { completionOf, EMPTY, submit, workFile } from '../sides/taskfork.js';

const manager = TaskManager.getInstance();
const WARM_UP_SIZE = 2;
const DAY_MS = 86_400_000;

const HANDLERS = {
  FileHandler: () => new FileHandler({ dir: 'tasks' }),
  JsonHandler: () => new JsonHandler({ file: 'tasks/all.json' }),
  MongoHandler: (url) => new MongoHandler({ url }),
  custom: () => new FlatFileHandler({ dir: process.cwd() }),
};

const varied = (name) => `${workFile('varied.js')}#${name}`;
const timeToComplete = (count, itemOf) => timeOf(async () => completionOf(await submit(count, itemOf)));

async function awaitCompleted(ids) {
  for (const id of ids) assert.equal((await Task.wait(id)).status, 'completed');
}

const timeGroups = (count, slots) =>
  timeOf(async () => {
    const groups = times(count, () => Task.group().concurrency(slots).add(EMPTY).add(EMPTY));
    await Promise.all(groups.map((group) => group.dispatch()));
    await completionOf(groups);
  });

const SCENARIOS = {
  loggingTasks: (count, handler) =>
    timeToComplete(count, () => ({ work: varied('log'), params: { lines: 10 }, handler })),
  manyValues: (values, handler) =>
    timeToComplete(1, () => ({ work: varied('setValues'), params: { values }, handler })),
  longLog: (lines, handler) =>
    timeOf(async () => {
      let log = '';
      const attached = await Task.attach(await Task.execute(varied('log'), { lines }, { handler }));
      for await (const text of attached.tail()) log += text;
      assert.equal(log.split('\n').length - 1, lines);
    }),

  async openConnection(count) {
    const server = createServer((_, response) => response.end());
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const params = { url: `http://127.0.0.1:${server.address().port}/` };
    return timeToComplete(count, () => ({ work: varied('keepConnection'), params }));
  },
  typescript: (count) => timeToComplete(count, () => workFile('typed.ts')),
  typescriptRuns: (count) =>
    timeOf(() => sample(count, async () => awaitCompleted([await Task.run(workFile('typed.ts'))]))),
  inlineFunctions: (count) => timeToComplete(count, (n) => ({ work: (_, params) => params.n, params: { n } })),
  shellLines: (count) => timeToComplete(count, (n) => Task.shell(`echo ${n}`)),
  largeParams: (count) =>
    timeToComplete(count, (n) => ({ work: varied('measureText'), params: { text: String(n).padEnd(1e6, 'x') } })),

  manyGroups: (count) => timeGroups(count, 1),
  sharingGroups: (count) => timeGroups(count, null),
  chain: (count) =>
    timeOf(async () => {
      // Paused, so that the whole chain is waiting when its first task starts.
      await manager.pause();
      let after;
      for (let link = 0; link < count; link++) after = await Task.execute(EMPTY, undefined, { after });
      await manager.resume();
      await awaitCompleted([after]);
    }),
  oneLock: (count) => timeToComplete(count, () => ({ work: EMPTY, lock: 'one' })),
  retries: (count) =>
    timeOf(async () => {
      for (const batch of await submit(count, () => ({ work: varied('fail'), retry: { attempts: 3, delay: 0 } }))) {
        assert(Object.values(await batch.wait(Infinity)).every(({ attempts }) => attempts === 3));
      }
    }),
  singleSubmissions: (count) =>
    timeOf(async () =>
      awaitCompleted(await sample(count, (n) => Task.execute(EMPTY, undefined, { unique: `key-${n}` }))),
    ),

  async cancelling(count) {
    const batch = Task.batch(times(count, () => ({ work: EMPTY, delay: DAY_MS })));
    await batch.dispatch();
    return timeOf(async () => assert(await batch.cancel()));
  },
  async cleaning(count) {
    await timeToComplete(count, () => EMPTY);
    return timeOf(async () => assert.equal((await manager.clean()).length, count));
  },
};

export async function timeScenario({ scenario, size, handler: handlerName, mongoUrl }) {
  const handler = HANDLERS[handlerName]?.(mongoUrl);
  await SCENARIOS[scenario](WARM_UP_SIZE, handler);
  return SCENARIOS[scenario](size, handler);
}
