import assert from 'node:assert/strict';
import { once } from 'node:events';
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { processesWith } from '../support/processes.js';
import { ROOT, sandbox } from '../support/sandbox.js';
import { until } from '../support/until.js';

const SHORT = ['--seed', '1', '--tasks', '300', '--kills', '10'];

function startChaos(t, box, root, flags) {
  const child = box.start(process.execPath, [join(root, 'test/chaos/run.js'), ...flags], { env: { TMPDIR: box.dir } });
  t.signal.addEventListener('abort', () => child.kill());
  return child;
}

/** A copy of the built package and of the chaos run, with each `[pattern, replacement]` applied to its code. */
function sabotagedCopy(box, changes) {
  box.copyPackage('copy');
  for (const name of ['test/chaos', 'test/support']) {
    cpSync(join(ROOT, name), box.path(`copy/${name}`), { recursive: true });
  }
  const files = readdirSync(box.path('copy/dist'))
    .map((name) => `copy/dist/${name}`)
    .filter((name) => /\.c?js$/.test(name));
  for (const [pattern, replacement] of changes) {
    const matching = files.filter((file) => box.read(file).search(pattern) >= 0);
    assert(matching.length > 0, `The built package no longer holds ${pattern}.`);
    for (const file of matching) box.write(file, box.read(file).replace(pattern, replacement));
  }
  return box.path('copy');
}

test('every rule holds in a short run', async (t) => {
  const { code, stdout, stderr } = await startChaos(t, await sandbox(t), ROOT, SHORT).done;
  assert.equal(code, 0, stdout + stderr);
  assert.match(stdout, /Every rule held/);
  assert(Number(/(\d+) tasks:/.exec(stdout)[1]) >= 300);
  assert(Number(/(\d+) kills:/.exec(stdout)[1]) >= 10);
});

test('the judge objects to a package that retries too often, ignores locks and mixes up logs', async (t) => {
  const box = await sandbox(t);
  const copy = sabotagedCopy(box, [
    [/(\.retry\?\.attempts) \?\? 1/g, '$1 * 2 || 1'],
    [/\block: [\w.]*expectKey\w*,/g, ''],
    [/\/logs\/\$\{\w+\}\.log/g, '/logs/shared.log'],
  ]);
  const objections = [
    /Broken: t\d+ ran more often than its attempts allow/,
    /Broken: t\d+ and t\d+ held one lock at once/,
    /Broken: t\d+ has another task's line in its log/,
  ];
  // The kills and cancels of one run may happen to hit the very tasks that would show a fault.
  let verdicts = '';
  for (let runs = 0; runs < 4 && !objections.every((objection) => objection.test(verdicts)); runs++) {
    const { code, stdout, stderr } = await startChaos(t, box, copy, SHORT).done;
    assert.equal(code, 1, stdout + stderr);
    verdicts += stdout;
  }
  for (const objection of objections) assert.match(verdicts, objection);
});

test('Ctrl-C leaves no process and no folder', async (t) => {
  const box = await sandbox(t);
  const scratchFolders = () => readdirSync(box.dir).filter((name) => name.startsWith('taskfork-chaos-'));
  const child = startChaos(t, box, ROOT, []);
  const name = await until(() => scratchFolders()[0]);
  const processes = () => processesWith(`TMPDIR=${box.path(name)}`);
  await until(() => processes().some(({ command }) => command.startsWith('taskfork:worker')));

  child.kill('SIGINT');
  assert.deepEqual(await once(child, 'exit'), [130, null]);
  assert.deepEqual([processes(), scratchFolders()], [[], []]);
});
