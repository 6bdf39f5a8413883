import assert from 'node:assert/strict';
import { readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { CLI, sandbox } from '../support/sandbox.js';
import { until } from '../support/until.js';
import { holding } from '../support/works.js';

test('a task has its submitter’s umask, not the manager’s', async (t) => {
  const box = await sandbox(t);
  await holding(box);
  await box.manager.setConcurrency(2);
  const printed = await box.script(`
    const script = () => console.log(process.umask().toString(8).padStart(4, '0'));
    const tasks = [[script], [script, {}, { isolate: true }], [Task.shell('umask')], [Task.shell('umask'), {}, { delay: 1 }]];
    for (const umask of [0o077, 0o002]) {
      process.umask(umask);
      for (const task of tasks) {
        const { id } = await Task.wait(await Task.execute(...task));
        process.stdout.write((await (await Task.attach(id)).readLog()).text);
      }
    }`);
  assert.deepEqual(printed.split('\n'), [...Array(4).fill('0077'), ...Array(4).fill('0002')]);
});

test('a scheduled run has the umask of whoever asked for it', async (t) => {
  const box = await sandbox(t);
  await holding(box);
  await box.manager.setConcurrency(2);
  box.write('tasks.yaml', 'tasks:\n  mask:\n    cronExpression: "0 0 1 1 *"\n    shell: umask > mask\n');
  const line = 'umask 027; "$0" "$1" schedule run-single mask --config tasks.yaml';
  const { code, stderr } = await box.start('bash', ['-c', line, process.execPath, CLI]).done;
  assert.equal(code, 0, stderr);
  assert.equal(await until(() => box.read('mask')), '0027\n');
});

test('the home stays open to its owner under a umask that would close it', async (t) => {
  const box = await sandbox(t);
  await box.script(`
    process.umask(0o377);
    for (const work of [() => console.log('hi'), Task.shell('echo hi')]) await Task.wait(await Task.execute(work));`);
  await box.killEverything();
  for (const name of ['', ...readdirSync(box.home, { recursive: true })]) {
    const stats = statSync(join(box.home, name));
    assert.equal(stats.mode & 0o777, stats.isDirectory() ? 0o700 : 0o600, name);
  }
});

test('descriptors that a shell gave the submitter reach neither the manager nor a task', async (t) => {
  const box = await sandbox(t);
  const line = '"$0" "$1" add -- sleep 600 9>lock 40>lock 200>lock';
  const { stdout } = await box.start('bash', ['-c', line, process.execPath, CLI]).done;
  await box.untilStatus(stdout.trim(), 'processing');
  await until(() => box.processes().some(({ command }) => command.startsWith('sleep')));

  for (const { pid, command } of box.processes()) {
    // A process that has just ended lists nothing.
    const { stdout: listing } = await box.start('ls', ['-l', `/proc/${pid}/fd/`]).done;
    assert.ok(!listing.includes(box.path('lock')), command);
  }
});

test('PWD names the task’s directory, as the submitter spelled it, unless the env option sets it', async (t) => {
  const box = await sandbox(t);
  box.write('shop/taskfork.yaml', 'tasks: { where: { command: [printenv, PWD] } }');
  symlinkSync('.', box.path('link'));
  const env = { PWD: box.path('link') };
  const printed = await box.script(
    `for (const options of [{ cwd: 'shop' }, {}, { cwd: 'shop', env: { PWD: '/given' } }]) {
      for (const work of [() => console.log(process.env.PWD), Task.command(['printenv', 'PWD'])]) {
        for (const submit of ['run', 'execute']) {
          const { id } = await Task.wait(await Task[submit](work, {}, options));
          process.stdout.write((await (await Task.attach(id)).readLog()).text);
        }
      }
    }`,
    { env },
  );
  assert.deepEqual(
    printed.split('\n'),
    [box.path('shop'), env.PWD, '/given'].flatMap((folder) => Array(4).fill(folder)),
  );

  for (const PWD of [env.PWD, box.path('gone'), 'shop', undefined]) {
    const args = ['schedule', 'run-single', 'where', '--json', '--config', 'shop/taskfork.yaml'];
    const { stdout } = await box.cli(args, { env: { PWD } });
    assert.equal(await box.log(JSON.parse(stdout).id), `${box.path('shop')}\n`);
  }
});

test('JavaScript work has the Node flags that change what it does, and no preload', async (t) => {
  const box = await sandbox(t);
  box.write(
    'package.json',
    JSON.stringify({ type: 'module', imports: { '#db': { dev: './dev.js', default: './live.js' } } }),
  );
  for (const name of ['dev', 'live', 'preload']) box.write(`${name}.js`, `export default '${name}';`);
  const script = box.write(
    'main.js',
    `import { Task } from 'taskfork';
    const work = async () => [(await import('#db')).default, ...process.execArgv].join(' ');
    for (const submit of ['run', 'execute']) console.log((await Task.wait(await Task[submit](work))).result);`,
  );
  const flags = ['-C', 'dev', '--import', './preload.js', '--max-old-space-size=500', '--expose-gc'];
  const { stdout } = await box.start(process.execPath, [...flags, script]).done;
  assert.equal(stdout, 'dev -C dev --max-old-space-size=500 --expose-gc\n'.repeat(2));
});
