import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect } from 'node:net';
import { test } from 'node:test';
import fc from 'fast-check';
import { parseItems } from '../../src/server/taskq/body.ts';
import { LATER, setUp } from './taskq-client.js';

test('a bad task is refused by item and field, and nothing beside it is stored', async (t) => {
  const { box, task, post } = await setUp(t);
  const cases = [
    ['name', { name: undefined }],
    ['name', { name: '' }],
    ['name', { name: 7 }],
    ['name', { name: 'a'.repeat(1001) }],
    ['url', { url: null }],
    ['url', { url: 'ftp://ann:hunter2@127.0.0.1/' }],
    ['url', { url: '/relative' }],
    ['url', { url: 'http://' }],
    ['method', { method: 'CONNECT' }],
    ['headers', { headers: 'X-Key: hunter2' }],
    ['headers', { headers: { 'X-Key': 'hunter2\r\nX-Other: 1' } }],
    ['headers', { headers: { 'X\nKey': 'hunter2' } }],
    ['headers', { headers: { 'X-Key': 7 } }],
    ['data', { data: 'é'.repeat(4_200_000) }],
    ['options', { options: 'soon' }],
    ['method', { options: { method: 7 } }],
    ['repeat', { options: { repeat: -1 } }],
    ['repeat', { options: { repeat: 1.5 } }],
    ['every', { options: { repeat: 0 } }],
    ['every', { options: { every: '5' } }],
    ['startAt', { options: { startAt: Date.now() } }],
    ['timeout', { options: { timeout: -1 } }],
    ['timout', { options: { timout: true } }],
    ['retry', { options: { retry: 'often' } }],
    ['retry_delay', { options: { retry_delay: [] } }],
    ['failure_callback', { options: { failure_callback: 'mailto:nobody' } }],
  ];
  for (const [field, change] of cases) {
    const { code, status, data, errors } = await post([task('/a'), { ...task('/b'), ...change }]);
    assert.deepEqual([code, status, data, Object.keys(errors)], [400, false, [], [field]]);
    assert.match(errors[field], new RegExp(`^Item 1: (options\\.)?${field} `));
    assert.doesNotMatch(errors[field], /hunter/);
  }
  assert.deepEqual([await box.manager.listTasks(), await box.manager.getGroups()], [[], []]);
});

test('a bad body, channel or route is refused with its cause', async (t) => {
  const { box, task, call, post } = await setUp(t);
  const good = JSON.stringify(task('/a', { startAt: LATER }));
  const nested = (depth) => `[${good.slice(0, -1)},"data":${'['.repeat(depth)}${']'.repeat(depth)}}]`;
  const cases = [
    [undefined, 400, /not valid JSON/],
    [`[${good}`, 400, /not valid JSON/],
    [`[${good},{"headers":{"X-Key":hunter2}}]`, 400, /not valid JSON[^"]*$/],
    [Buffer.from('[{"name":"é"}]', 'latin1'), 400, /UTF-8/],
    [good, 400, /must be an array/],
    [`[${good},null]`, 400, /Item 1 must be an object/],
    [`[${'{},'.repeat(5e6)}{}]`, 400, /over 500000 tasks/],
    [nested(1001), 400, /Item 0 is nested over 1000 deep/],
    ['['.repeat(16 * 1024 * 1024), 400, /nested over 1000 deep/],
    [`[${good}]`.padEnd(16 * 1024 * 1024 + 1), 413, /over 16 MiB/],
    [`[${good}]`.padEnd(64 * 1024 * 1024), 413, /over 16 MiB/],
  ];
  for (const [body, expectedCode, expected] of cases) {
    const { code, data, errors } = await call('POST', '/add-http-task', { body });
    assert.deepEqual([code, data], [expectedCode, []]);
    assert.match(errors.body, expected);
  }
  for (const channel of ['a\0b', 'a'.repeat(501)])
    assert.match((await post([], { channel })).errors.channel, /must be/);
  assert.equal((await call('GET', '/add-http-task')).code, 404);
  const unparsed = { secret: undefined, body: '[', headers: { 'content-type': 'application/json' } };
  assert.equal((await call('POST', '/add', unparsed)).code, 404);
  assert.doesNotMatch(JSON.stringify(await call('GET', '/%zz')), /taskq-secret/);
  assert.deepEqual((await post([])).data, []);
  assert.deepEqual(await box.manager.listTasks(), []);

  for (const body of [nested(1000), `[${good}]`.padEnd(16 * 1024 * 1024)]) {
    assert.equal((await call('POST', '/add-http-task', { body })).code, 200);
  }
  assert.equal(Object.keys((await call('GET', '/list')).data.default).length, 2);
});

test('a channel that could mean others is refused, and nothing is cancelled', async (t) => {
  const { task, add, post, call, list } = await setUp(t);
  const waiting = [task('/a', { startAt: LATER })];
  await add(waiting, { channel: '' });
  for (const key of ['channel', 'collection']) {
    for (const [{ code, errors }, expected] of [
      [await call('DELETE', '/clear', { [key]: '' }), /is empty.*leave the parameter out/],
      [await post(waiting, { [key]: 'x,y' }), /"x,y" has a comma.*without/],
    ]) {
      assert.equal(code, 400);
      assert.match(errors.channel, expected);
    }
  }
  assert.match((await call('GET', '/list', { channel: 'x,y' })).errors.channel, /collection=/);
  assert.deepEqual(Object.keys(await list()), ['default']);
});

test('a refusal comes at once, and a client that goes on sending is not cut off', async (t) => {
  const { server } = await setUp(t);
  const body = Buffer.alloc(32 * 1024 * 1024, ' ');
  for (const [secret, code] of Object.entries({ [server.secret]: 413, wrong: 401 })) {
    const socket = connect({ port: server.port, host: '127.0.0.1', allowHalfOpen: true });
    const headers = `Host: a\r\nConnection: close\r\nContent-Length: ${body.length}`;
    socket.write(`POST /add-http-task?secret=${secret} HTTP/1.1\r\n${headers}\r\n\r\n`);
    assert.match(String(await once(socket, 'data')), new RegExp(`^HTTP/1.1 ${code} `));
    assert.deepEqual(await once(socket.end(body).resume(), 'close'), [false]);
  }
});

test('the source of every field is found, whatever the JSON holds', () => {
  const awkward = fc.string({ unit: fc.constantFrom(...'"\\{}[]:, a') });
  const value = fc.oneof(fc.jsonValue(), awkward, fc.dictionary(awkward, awkward));
  const property = fc.property(fc.array(fc.dictionary(awkward, value)), fc.nat(2), (tasks, indent) => {
    const items = parseItems(Buffer.from(JSON.stringify(tasks, null, indent)));
    assert.equal(items.length, tasks.length);
    for (const { value, sources } of items) {
      assert.deepEqual(
        [...sources].map(([key, source]) => [key, JSON.parse(source)]),
        Object.entries(value),
      );
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
