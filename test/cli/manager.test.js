import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, statSync } from 'node:fs';
import { test } from 'node:test';
import { parseEnv } from 'node:util';
import { Home } from '../../src/home/home.ts';
import { ensureManager } from '../../src/home/presence.ts';
import { freePort } from '../support/mongod.js';
import { until } from '../support/until.js';
import { untilFile } from '../support/works.js';
import { cliSandbox } from './support.js';

const patient = { env: { TASKFORK_IDLE_MS: '600000' } };
const managersOf = (box) => box.processes('taskfork:manager').map(({ pid }) => pid);

test('start and stop return once it is so, status starts nothing, and a running task lives on', async (t) => {
  const box = await cliSandbox(t, patient);
  assert.match(await box.ok(['manager', 'status']), /not running/);
  assert.equal(existsSync(box.home), false);

  const { running, pid } = await box.json(['manager', 'start']);
  assert.deepEqual([running, managersOf(box)], [true, [pid]]);
  assert.equal((await box.json(['manager', 'start'])).pid, pid);
  const id = await box.queueShell(`echo ready; ${untilFile('go')}`);
  await box.untilLog(id, 'ready');

  await box.ok(['manager', 'stop']);
  const state = await box.json(['manager', 'status']);
  assert.deepEqual([state.running, state.pid, managersOf(box)], [false, null, []]);
  box.write('go');
  const { status, attempts } = await box.manager.waitForTask(id);
  assert.deepEqual([status, attempts], ['completed', 1]);
});

test('stop also stops a manager that is just starting', async (t) => {
  const box = await cliSandbox(t);
  const home = new Home({ home: box.home });
  home.create();
  ensureManager(home);
  const { pid } = JSON.parse(box.read('home/manager-starting.json'));
  process.kill(pid, 'SIGSTOP');
  assert.deepEqual(await box.json(['manager', 'stop']), { stopped: true });
  assert.deepEqual(managersOf(box), []);
});

test('in the foreground it takes over, never idles out, and ends cleanly when stopped', async (t) => {
  const box = await cliSandbox(t, patient);
  await box.ok(['manager', 'start']);
  const foreground = box.startCli(['manager', 'start', '--foreground'], { env: { TASKFORK_IDLE_MS: '0' } });
  await until(() => foreground.output.stderr.includes('is running'));
  await box.finishShell('true');
  await box.fails(['manager', 'start', '--foreground'], 1, /already runs in the foreground/);
  assert.deepEqual([(await box.json(['manager', 'status'])).pid, managersOf(box)], [foreground.pid, []]);
  await box.ok(['manager', 'stop']);
  assert.equal((await foreground.done).code, 0);
});

const ODD_NAME = `a b "c" 100% $HOME <&>\\`;

test('the systemd unit spares the tasks, and quotes its paths', async (t) => {
  const box = await cliSandbox(t);
  const unit = await box.ok(['manager', 'unit', '--format', 'systemd', '--home', box.path(ODD_NAME)]);
  assert.match(unit, /^KillMode=process$/m);
  assert.match(unit, /^ExecStart=".*" ".*taskfork\.js" "manager" "start" "--foreground"$/m);
  assert.ok(unit.includes(`\nEnvironment="TASKFORK_HOME=${box.dir}/a b \\"c\\" 100%% $HOME <&>\\\\"\n`));

  const file = box.write('taskfork.service', `${unit}\n`);
  // systemd also remarks on a file's mode, which would be the umask's.
  chmodSync(file, 0o644);
  const verdict = spawnSync('systemd-analyze', ['verify', file], { encoding: 'utf8' });
  if (verdict.error) return t.diagnostic('systemd-analyze is not installed, so it has not checked the unit.');
  assert.doesNotMatch(verdict.stderr, /taskfork\.service/);
});

test('the launchd job spares the tasks, and quotes its paths', async (t) => {
  const box = await cliSandbox(t);
  const job = await box.ok(['manager', 'unit', '--format', 'launchd', '--home', box.path(ODD_NAME)]);
  assert.match(job, /<key>AbandonProcessGroup<\/key><true\/>/);
  assert.ok(job.includes(`<string>${box.dir}/a b "c" 100% $HOME &#60;&#38;&#62;\\</string>`));
});

test('a queue’s password goes into a private file, and not into the unit', async (t) => {
  const box = await cliSandbox(t);
  const url = `mongodb://ann:hunter2$'@127.0.0.1:${await freePort()}/jobs?w=majority`;
  const { stdout, stderr } = await box.cli(['manager', 'unit', '--format', 'systemd', '--queue', url]);
  const status = await box.cli(['manager', 'status', '--queue', url]);
  assert.match(status.stdout, /ann:\*\*\*@/);
  // It goes on to list the hosts, and there is no server to ask.
  assert.match(status.stderr, /Cannot reach MongoDB/);
  assert.equal(status.code, 1);
  assert.doesNotMatch(stdout + stderr + status.stdout + status.stderr, /hunter2/);
  const [, file] = /"--env-file=(.*?)"/.exec(stdout);
  assert.ok(stderr.includes(file));
  assert.equal(statSync(file).mode & 0o777, 0o600);
  assert.deepEqual({ ...parseEnv(readFileSync(file, 'utf8')) }, { TASKFORK_QUEUE: url });
});
