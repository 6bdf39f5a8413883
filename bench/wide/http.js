import assert from 'node:assert/strict';
import { callIn, inBox } from '../lib/box.js';
import { startServer } from '../lib/daemons.js';
import { batchesOf, sample, timeOf } from '../lib/figures.js';
import { withReceiver } from '../lib/receiver.js';

function httpCase(name, unit, sizes, time) {
  const measure = (size) =>
    inBox(async (box) => {
      const call = await startServer(box);
      await withReceiver(1, ({ url, lastArrival }) => Promise.all([add(call, [0], { url }), lastArrival]));
      return time(call, size, box);
    });
  return { name: `HTTP: ${name}`, unit, sizes, measure };
}

function add(call, numbers, { url, channel = 'default', text, options }) {
  const tasks = numbers.map((n) => ({ name: 'wide', url, data: { n, text }, options }));
  return call(`/add-http-task?channel=${channel}`, tasks);
}

/** Times a request for each task, until all have been delivered. */
const oneByOne = (fieldsOf) => (call, count) =>
  withReceiver(count, ({ url, lastArrival }) =>
    timeOf(async () => {
      await sample(count, (n) => add(call, [n], { url, ...fieldsOf(n) }));
      await lastArrival;
    }),
  );

/** Times a route's second call, with that many tasks waiting, 10 to a channel. */
const reading = (route, expected) => (call, count) =>
  withReceiver(count, async ({ url }) => {
    const options = { startAt: Math.round(Date.now() / 1000) + 86_400 };
    for (const numbers of batchesOf(count, 10)) await add(call, numbers, { url, options, channel: `c${numbers[0]}` });
    await call(route);
    return timeOf(async () => assert((await call(route)).includes(expected)));
  });

async function readWholeLog(call, megabytes, box) {
  const bytes = megabytes * 1e6;
  const id = await callIn(box, 'sides/history.js#writeLog', { bytes });
  return timeOf(async () => {
    for (let offset = 0; offset < bytes; ) {
      const { nextOffset } = JSON.parse(await call(`/api/tasks/${id}/log?offset=${offset}`));
      assert(nextOffset > offset);
      offset = nextOffset;
    }
  });
}

const WAITING = [100, 10_000];

export const httpCases = [
  httpCase(
    'a request for each task, one channel',
    'tasks',
    [100, 1000],
    oneByOne(() => ({})),
  ),
  httpCase(
    'a channel for each task',
    'channels',
    [100, 1000],
    oneByOne((n) => ({ channel: `c${n}` })),
  ),
  httpCase(
    '1 MB of data',
    'tasks',
    [5, 50],
    oneByOne(() => ({ text: 'x'.repeat(1e6) })),
  ),
  httpCase('GET /list', 'tasks', WAITING, reading('/list', 'wide')),
  httpCase('GET /api/tasks', 'tasks', WAITING, reading('/api/tasks', 'wide')),
  httpCase('GET /metrics', 'tasks', WAITING, reading('/metrics', 'pending')),
  httpCase('a whole log', 'MB', [1, 100], readWholeLog),
];
