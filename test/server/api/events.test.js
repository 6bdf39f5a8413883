import assert from 'node:assert/strict';
import { once } from 'node:events';
import { get } from 'node:http';
import { createInterface } from 'node:readline';
import { finished } from 'node:stream/promises';
import { test } from 'node:test';
import { Task } from 'taskfork';
import { openDatabase } from '../../../src/common/sqlite.ts';
import { until } from '../../support/until.js';
import { served, storeWaiting } from './support.js';

async function connect({ url, adminSecret }) {
  const [response] = await once(get(`${url}/api/events?token=${adminSecret}`), 'response');
  return response;
}

async function* recordsOf(response) {
  for await (const line of createInterface(response)) if (line.startsWith('data: ')) yield JSON.parse(line.slice(6));
}

// biome-ignore lint/correctness/useYield: all is in the summary.
function* readWatchers(tx) {
  return tx.summary.watchers;
}

/** About 30 MB of events, which is far more than sockets hold. */
async function flood(manager) {
  const work = Task.command(['echo', 'x'.repeat(15_000)]);
  return Promise.all(Array.from({ length: 2000 }, () => manager.enqueue(work, null, { name: 'big', delay: 1e7 })));
}

test('each change is an event, and the stream ends when the server closes', async (t) => {
  const { manager, server } = await served(t);
  const response = await connect(server);
  assert.match(response.headers['content-type'], /^text\/event-stream/);
  const id = await manager.enqueue(Task.command(['true']), null, { name: 'two\n\nlines' });

  const seen = [];
  for await (const record of recordsOf(response)) {
    seen.push([record.id, record.name, record.status]);
    if (record.status === 'completed') server.close();
  }
  assert.deepEqual(
    seen,
    ['pending', 'processing', 'completed'].map((status) => [id, 'two\n\nlines', status]),
  );
  assert.ok(response.complete);
});

test('the stream ends in good order also while another process holds the queue’s lock', async (t) => {
  const { box, server } = await served(t);
  const response = await connect(server);
  const other = openDatabase(box.path('home/queue.sqlite'));
  other.exec('BEGIN IMMEDIATE');
  const closed = server.close();
  await finished(response.resume()).finally(() => other.close());
  assert.ok(response.complete);
  await closed;
});

test('the queue stops recording changes for a reader that has left', async (t) => {
  const { manager, server } = await served(t);
  const response = await connect(server);
  assert.equal((await manager.client.read(readWatchers)).length, 1);
  response.destroy();
  await until(async () => (await manager.client.read(readWatchers)).length === 0);
});

test('a slow reader’s events wait in the queue, hold up nobody, and all arrive', async (t) => {
  const { manager, server } = await served(t);
  const [slow, quick] = [await connect(server), await connect(server)];
  const ids = await flood(manager);
  const [last] = await storeWaiting(manager, 1);
  const readAll = async (response) => {
    const seen = [];
    for await (const { id } of recordsOf(response)) if (seen.push(id) && id === last) return seen;
  };

  assert.deepEqual(await readAll(quick), [...ids, last]);
  const cursors = (await manager.client.read(readWatchers)).map(({ cursor }) => cursor);
  assert.ok(Math.min(...cursors) < ids.length, 'the server read ahead of the slow reader');
  assert.deepEqual(await readAll(slow), [...ids, last]);
});

test('a reader that has stopped reading does not keep the server open', async (t) => {
  const { manager, server } = await served(t);
  const stalled = await connect(server);
  await flood(manager);
  await until(() => stalled.readableLength > 1000);
  await server.close();
  assert.deepEqual(await manager.client.read(readWatchers), []);
  stalled.destroy();
});
