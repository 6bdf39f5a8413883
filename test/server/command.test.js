import assert from 'node:assert/strict';
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { get } from 'node:https';
import { connect } from 'node:net';
import { test } from 'node:test';
import { makeCertificate } from '../support/certificate.js';
import { sandbox } from '../support/sandbox.js';
import { startTarget } from '../support/target.js';
import { LATER, SECRET, startServe } from './taskq-client.js';

const printedSecrets = async (box, options) =>
  JSON.parse((await box.cli(['serve', '--print-secret', '--json'], options)).stdout);

test('the secrets are made once, kept private, and printed only when asked for', async (t) => {
  const box = await sandbox(t);
  const [secrets, again] = await Promise.all([printedSecrets(box), printedSecrets(box)]);
  assert.deepEqual(again, secrets);
  assert.match(`${secrets.secret} ${secrets.adminSecret}`, /^([\da-f]{64}) (?!\1)[\da-f]{64}$/);
  for (const name of ['secret', 'admin-secret']) assert.equal(statSync(box.path(`home/${name}`)).mode & 0o777, 0o600);

  const { child, url, call } = await startServe(box);
  assert.match(url, /^http:\/\/127\.0\.0\.1:\d+$/);
  assert.equal((await call('GET', '/list', { secret: secrets.secret })).code, 200);
  child.kill();
  const { stdout, stderr } = await child.done;
  assert.doesNotMatch(stdout + stderr + box.read('home/taskfork.log'), /[\da-f]{64}/);

  box.write('home/secret', '\ufeffby hand\r\n');
  const env = { TASKFORK_ADMIN_SECRET: 'from the environment' };
  assert.deepEqual(await printedSecrets(box, { env }), { secret: 'by hand', adminSecret: env.TASKFORK_ADMIN_SECRET });
});

test('flags take one dash or two, and underscores or hyphens', async (t) => {
  const [box, target] = [await sandbox(t), await startTarget(t)];
  const flags = `-secret=${SECRET} -admin_secret -retry -retry 5 --retry_delay=1.5 -timeout 2m -clear=false`;
  const first = await startServe(box, [...flags.split(' '), '-failure-callback', target.url]);
  const [id] = await first.add([{ name: 'a', url: target.url, options: { startAt: LATER } }]);
  const { retry, retry_delay, timeout, failure_callback } = (await first.list({ secret: '-retry' })).default[id]
    .options;
  assert.deepEqual([retry, retry_delay, timeout, failure_callback], [5, 1.5, 120, target.url]);

  const taken = await box.cli(['serve', '-clear', '-listen', new URL(first.url).host]);
  assert.equal(taken.code, 1);
  assert.match(taken.stderr, /another program is listening there/);
  assert.deepEqual(Object.keys(await first.list()), ['default']);
  assert.deepEqual(await (await startServe(box, ['-clear', '-secret', SECRET])).list(), {});
});

test('bad flags are refused before anything listens', async (t) => {
  const box = await sandbox(t);
  const cases = [
    [['--listen', '127.0.0.1'], /address to listen on/],
    [['--timeout', 'soon'], /--timeout must be a number of seconds/],
    [['--secret', ''], /must be text that is not blank/],
    [['--failure_callback', 'nowhere'], /http:\/\/ or https:\/\//],
    [['--error_log', box.dir], /can't be written/],
    [['--tls-cert', 'package.json'], /Give both files/],
    [['--tls-cert', 'package.json', '--tls-key', 'package.json'], /two PEM files/],
  ];
  for (const [args, expected] of cases) {
    const { code, stdout, stderr } = await box.cli(['serve', '--listen', '127.0.0.1:0', ...args]);
    assert.deepEqual([code, stdout], [2, '']);
    assert.match(stderr, expected);
  }
});

test('a key of another type than its certificate is refused', async (t) => {
  const box = await sandbox(t);
  const { certFile } = makeCertificate(box);
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const keyFile = box.write('ec.pem', privateKey.export({ type: 'pkcs8', format: 'pem' }));
  const child = box.startCli(['serve', '--listen', '127.0.0.1:0', '--tls-cert', certFile, '--tls-key', keyFile]);
  child.stdout.once('data', () => child.kill());
  const { code, stdout, stderr } = await child.done;
  assert.deepEqual([code, stdout], [2, '']);
  assert.match(stderr, /the key is for another certificate/);
});

test('it serves HTTPS', async (t) => {
  const box = await sandbox(t);
  const { certFile, keyFile, cert } = makeCertificate(box);
  const { url } = await startServe(box, ['--tls-cert', certFile, '--tls-key', keyFile, '--secret', SECRET]);
  const [response] = await once(get(`${url}/list?secret=${SECRET}`, { ca: cert }), 'response');
  assert.equal(response.resume().statusCode, 200);
});

test('SIGTERM ends event streams, idle connections and stalled requests, and exits with 0', async (t) => {
  const box = await sandbox(t);
  const { child, url, list } = await startServe(box, ['--admin-secret', SECRET]);
  const stalled = connect(new URL(url).port, '127.0.0.1').on('error', () => {});
  stalled.resume().write(`POST /add-http-task?secret=${SECRET} HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n[`);
  const events = await fetch(`${url}/api/events?token=${SECRET}`);
  await list();
  child.kill('SIGTERM');
  const [{ code }] = await Promise.all([child.done, events.text()]);
  assert.equal(code, 0);
});
