import assert from 'node:assert/strict';
import { test } from 'node:test';
import { kill } from '../support/processes.js';
import { sandbox } from '../support/sandbox.js';
import { until } from '../support/until.js';

const LAUNCH = `
  import { writeFileSync } from 'node:fs';
  import { Task as T } from 'taskfork';
  const work = async () => {
    const { existsSync } = await import('node:fs');
    while (!existsSync('gate')) await new Promise((resolve) => setTimeout(resolve, 10));
    console.log('still here');
  };
  writeFileSync('launched', [process.pid, await T.run(work), await T.execute(work), await T.run(T.shell('until [ -e gate ]; do sleep 0.02; done; echo still here'))].join('\\n'));
`;
const STAY = 'setInterval(() => {}, 1000);';

const launched = (box) => until(() => box.lines('launched').length > 0 && box.lines('launched'));

async function expectTasksGoOn(box) {
  const [, ...ids] = await launched(box);
  box.write('gate');
  for (const id of ids) {
    const { status, attempts } = await box.manager.waitForTask(id);
    assert.deepEqual([status, attempts, await box.log(id)], ['completed', 1, 'still here\n']);
  }
}

test('a script ends by itself and closes its pipes while its tasks go on', async (t) => {
  const box = await sandbox(t);
  await box.script(LAUNCH);
  await expectTasksGoOn(box);
});

for (const signal of ['SIGKILL', 'SIGINT']) {
  test(`tasks outlive a ${signal} to the process group of their script`, async (t) => {
    const box = await sandbox(t);
    const script = box.startScript(LAUNCH + STAY, { detached: true });
    await launched(box);
    kill(-script.pid, signal);
    assert.equal((await script.done).signal, signal);
    await expectTasksGoOn(box);
  });
}

test('tasks outlive the terminal of their script', async (t) => {
  const box = await sandbox(t);
  const file = box.write('launch.js', `if (!process.stdout.isTTY) process.exit(1);${LAUNCH}${STAY}`);
  const command = [process.execPath, file];
  // `script` holds the other end of a pseudo-terminal, so its death is a hang-up.
  const args =
    process.platform === 'linux'
      ? ['-qc', `exec "${command.join('" "')}"`, '/dev/null']
      : ['-q', '/dev/null', ...command];
  const terminal = box.start('script', args, { stdio: 'ignore', env: { SHELL: '/bin/sh' } });
  await launched(box);
  terminal.kill('SIGKILL');
  await until(() => box.processes(`${process.execPath} ${file}`).length === 0);
  await expectTasksGoOn(box);
});

test('a script that is killed between the fork and the store leaves no task and no process', async (t) => {
  const box = await sandbox(t);
  const { signal } = await box.startScript(`
    import { subscribe } from 'node:diagnostics_channel';
    subscribe('child_process', () => queueMicrotask(() => process.kill(process.pid, 'SIGKILL')));
    await Task.run(async () => (await import('node:fs')).writeFileSync('ran', 'yes'));
  `).done;
  assert.equal(signal, 'SIGKILL');
  await until(() => box.processes().length === 0);
  assert.deepEqual([await box.manager.listTasks(), box.read('ran')], [[], '']);
});

test('a script ends by itself after every kind of call', async (t) => {
  const box = await sandbox(t);
  const printed = await box.script(`
    const manager = TaskManager.getInstance();
    const events = manager.events();
    const id = await Task.execute(() => console.log('line'));
    for await (const { status } of events) if (status === 'completed') break;
    for await (const text of (await Task.attach(id)).tail()) process.stdout.write(text);
    await Task.wait(id, 3_600_000);
    const later = await Task.later(() => {}, {}, 3_600_000);
    await Task.wait(later, 1).catch((error) => console.log(error.name));
    await Task.cancel(await Task.run(Task.command(['sleep', '99'])));
    manager.events();
    await Promise.all([Task.list(), manager.getMetrics(), manager.clean()]);
  `);
  assert.equal(printed, 'line\nWaitTimeoutError');
});
