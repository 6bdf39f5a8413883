import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { test } from 'node:test';
import { FileHandler, Task } from 'taskfork';
import { makeCertificate } from '../support/certificate.js';
import { sandbox } from '../support/sandbox.js';
import { answerByPath, startTarget } from '../support/target.js';
import { until } from '../support/until.js';

async function deliver({ manager }, request, options) {
  return manager.waitForTask(await manager.enqueue(Task.http(request), undefined, options));
}

/** Redirects `/STATUS?to=URL`. */
function redirecting({ path }, response) {
  const [, status, location] = /^\/(3\d\d)\?to=(.*)/.exec(path) ?? [];
  if (status) response.writeHead(Number(status), { location });
  response.end('ok');
}

test('every method but HEAD carries the data as JSON', async (t) => {
  const [box, target] = [await sandbox(t), await startTarget(t)];
  for (const method of ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE']) {
    const { result } = await deliver(box, { url: `${target.url}/a?b=c`, method, data: { é: '😀' } });
    const { body, headers, ...request } = target.requests.at(-1);
    assert.deepEqual([request.method, request.path], [method, '/a?b=c']);
    assert.deepEqual(
      [body, headers['content-type'], result],
      method === 'HEAD'
        ? ['', undefined, { status: 200, body: '' }]
        : ['{"é":"😀"}', 'application/json', { status: 200, body: 'ok' }],
    );
  }
});

test('a request with no data sends its params, unless they are empty', async (t) => {
  const [box, target] = [await sandbox(t), await startTarget(t)];
  const request = Task.http({ url: target.url });
  for (const params of [{}, null]) {
    await box.manager.waitForTask(await box.manager.enqueue(request, params));
    const { body, headers } = target.requests.at(-1);
    assert.deepEqual([body, headers['content-type']], ['', undefined]);
  }
  const id = await box.manager.enqueue(Task.shell('exit 1'), {}, { onFailure: request });
  const record = JSON.parse((await until(() => target.requests[2])).body);
  assert.deepEqual([record.id, record.status], [id, 'failed']);
  await box.manager.waitForTask(await box.manager.enqueue(request, { order: 1 }));
  assert.equal(target.requests.at(-1).body, '{"order":1}');
});

test('requests share a connection', async (t) => {
  const [box, target] = [await sandbox(t), await startTarget(t)];
  await box.manager.setConcurrency(1);
  await box.manager.pause();
  const ids = [];
  for (let n = 0; n < 5; n++) ids.push(await box.manager.enqueue(Task.http({ url: target.url })));
  await box.manager.resume();
  await box.manager.waitForTask(ids.at(-1));
  assert.equal(target.requests.length, 5);
  assert.equal(new Set(target.requests.map(({ socket }) => socket)).size, 1);
});

test('a task’s headers replace the defaults in any case, but not the framing', async (t) => {
  const [box, target] = [await sandbox(t), await startTarget(t)];
  const own = { 'CONTENT-type': 'application/vnd.api+json', 'idempotency-key': 'mine', 'X-Name': 'é' };
  const framing = { 'Content-Length': '999', 'Transfer-Encoding': 'chunked', Expect: '100-continue', Upgrade: 'h2c' };
  const record = await deliver(box, { url: target.url, headers: { ...own, ...framing }, data: [1] });
  const [{ headers, body }] = target.requests;
  assert.deepEqual([record.status, body, headers['content-length']], ['completed', '[1]', '3']);
  for (const [name, value] of Object.entries(own)) assert.equal(headers[name.toLowerCase()], value);
});

test('redirects keep or change the method as a browser would, and stop after five', async (t) => {
  const [box, target] = [await sandbox(t), await startTarget(t, redirecting)];
  const cases = ['301 POST GET', '302 POST GET', '302 PUT PUT', '303 PUT GET', '307 POST POST', '308 PATCH PATCH'];
  for (const [status, method, then] of cases.map((text) => text.split(' '))) {
    await deliver(box, { url: `${target.url}/${status}?to=/end`, method, data: 1 });
    const last = target.requests.at(-1);
    assert.deepEqual([last.path, last.method, last.body], ['/end', then, then === method ? '1' : '']);
  }
  const chain = (length) => deliver(box, { url: `${target.url}${'/307?to='.repeat(length)}/end` });
  assert.equal((await chain(5)).status, 'completed');
  assert.match((await chain(6)).error.message, /307 Temporary Redirect, after the 5 redirects/);
  assert.match((await deliver(box, { url: `${target.url}/302?to=mailto:nobody` })).error.message, /302 Found/);
});

test('headers and credentials go to the task’s own origin only', async (t) => {
  const [box, own, other] = [await sandbox(t), await startTarget(t, redirecting), await startTarget(t, redirecting)];
  const url = `http://ann:p%40ss%zz@${own.host}/307?to=${own.url}/307?to=${other.url}/307?to=${own.url}/end`;
  assert.equal((await deliver(box, { url, headers: { 'X-Key': 'k' } })).status, 'completed');
  const secretsOf = ({ headers }) => [headers.authorization, headers['x-key']];
  const [sent, none] = [
    [`Basic ${btoa('ann:p@ss%zz')}`, 'k'],
    [undefined, undefined],
  ];
  assert.deepEqual(own.requests.map(secretsOf), [sent, sent, none]);
  assert.deepEqual(other.requests.map(secretsOf), [none]);
});

test('the idempotency key changes with the occurrence, not the attempt, and each failure is logged', async (t) => {
  const [box, target] = [await sandbox(t), await startTarget(t, answerByPath)];
  const request = { url: `http://ann:hunter 2@${target.host}/fail`, headers: { 'X-Key': 'hunter3' } };
  const record = await deliver(box, request, { retry: { attempts: 2, delay: 0 }, repeat: { every: 0, times: 2 } });
  const keys = target.requests.map(({ headers }) => headers['idempotency-key']);
  assert.deepEqual(
    keys,
    [1, 1, 2, 2].map((occurrence) => `${record.id}-${occurrence}`),
  );
  assert.deepEqual([record.error.name, record.result], ['HttpError', { status: 500, body: 'it broke' }]);

  const log = await box.log(record.id);
  const line = (n) => `Attempt ${n} of 2 failed. ${target.host} answered 500 Internal Server Error.\n`;
  assert.equal(log.replace(/^\S+ /gm, ''), [1, 2, 1, 2].map(line).join(''));
  assert.doesNotMatch(JSON.stringify(record), /hunter/);
});

test('a failed attempt reaches the task’s own handler', async (t) => {
  const [box, target] = [await sandbox(t), await startTarget(t, answerByPath)];
  const { id } = await deliver(
    box,
    { url: `${target.url}/fail` },
    { handler: new FileHandler({ dir: box.path('t') }) },
  );
  assert.match(box.read(`t/${id}.log`), /Attempt 1 of 1 failed/);
});

test('a body is cut at 64 KiB, between characters', async (t) => {
  const box = await sandbox(t);
  const target = await startTarget(t, ({ path }, response) => response.writeHead(path.slice(1)).end('€'.repeat(1e6)));
  for (const status of [201, 503]) {
    const { result } = await deliver(box, { url: `${target.url}/${status}` });
    assert.deepEqual(result, { status, body: '€'.repeat(21_845) });
  }
});

test('a target that hangs, resets or never ends costs one attempt', async (t) => {
  const box = await sandbox(t);
  const chunk = Buffer.alloc(1 << 16, 'x');
  const target = await startTarget(t, ({ path, socket }, response) => {
    const flood = () => response.write(chunk, (error) => error || setImmediate(flood));
    if (path === '/reset') socket.resetAndDestroy();
    if (path === '/cut') response.writeHead(200, { 'content-length': 99 }).write('part', () => socket.end());
    if (path === '/garbage') socket.end('not HTTP\r\n\r\n');
    if (path === '/endless-error') response.writeHead(500);
    if (path.startsWith('/endless')) flood();
    if (path === '/fine') response.end();
  });
  const errors = { hang: 'Timeout', endless: 'Timeout', 'endless-error': 'Http' };
  for (const path of ['hang', 'reset', 'cut', 'garbage', 'endless', 'endless-error']) {
    const timeout = errors[path] === 'Timeout' ? 2500 : 0;
    const { id, error, attempts } = await deliver(box, { url: `${target.url}/${path}` }, { timeout });
    assert.deepEqual([path, error.name, attempts], [path, `${errors[path] ?? 'Connection'}Error`, 1]);
    assert.ok((await box.log(id)).endsWith(`${error.message}\n`));
    await until(() => target.to(`/${path}`).every(({ socket }) => socket.destroyed));
  }
  const { status, pid } = await deliver(box, { url: `${target.url}/fine` });
  assert.equal(status, 'completed');
  if (process.platform !== 'linux') return;
  const peakKilobytes = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]);
  assert.ok(peakKilobytes < 300_000, `${peakKilobytes} kB`);
});

test('a cancel hangs up, even on a TLS handshake that stalls, and logs no failure', async (t) => {
  const box = await sandbox(t, { env: { TASKFORK_IDLE_MS: '600000' } });
  const silent = createServer().listen(0, '127.0.0.1');
  t.after(() => silent.close());
  await once(silent, 'listening');
  const connected = once(silent, 'connection');
  const request = JSON.stringify({ url: `https://127.0.0.1:${silent.address().port}` });
  const id = await box.script(`console.log(await Task.execute(Task.http(${request}), undefined, { timeout: 0 }))`);
  const [socket] = await connected;
  socket.on('error', () => {}).resume();
  assert.equal(await box.manager.cancelTask(id), true);
  await until(() => socket.destroyed);
  assert.equal(await box.log(id), '');
});

test('HTTPS trusts what the submitter trusts, and nothing more', async (t) => {
  const box = await sandbox(t);
  const { certFile, cert, key } = makeCertificate(box);
  const { url } = await startTarget(t, undefined, { cert, key });
  assert.match((await deliver(box, { url })).error.message, /self.signed certificate/);
  assert.equal((await deliver(box, { url }, { env: { NODE_EXTRA_CA_CERTS: certFile } })).status, 'completed');
});

test('a bad request is refused at once, with no secret in the message', () => {
  const url = 'http://127.0.0.1/';
  const cases = [
    [{ url: 'ftp://ann:hunter2@127.0.0.1/?key=hunter2' }, /url must be an http/],
    [{ url: 'http://ann:hunter/2@127.0.0.1/' }, /url must be an http/],
    [{ url: `${url}\r\nHost: other` }, /url must be an http/],
    [{ url: url + 'a'.repeat(70_000) }, /over 64 KiB/],
    [{ url, method: 'TRACE' }, /one of GET/],
    [{ url, headers: ['X-Key: hunter2'] }, /object of names and values/],
    [{ url, headers: { 'X-Key: hunter2': '' } }, /the name "X-Key:…"/],
    [{ url, headers: { 'X-Key': 'hunter2\r\nX-Other: 1' } }, /no line break as the value of "X-Key"/],
    [{ url, headers: { 'X-Key': ['hunter2'] } }, /a string/],
    [{ url, headers: { 'X-Key': 'hunter2'.repeat(10_000) } }, /over 64 KiB/],
    [{ url, body: {} }, /Unknown request field "body"/],
  ];
  for (const [request, expected] of cases) {
    assert.throws(() => Task.http(request), { name: 'InvalidInputError', message: expected });
    assert.throws(
      () => Task.http(request),
      ({ message }) => !message.includes('hunter'),
    );
  }
});
