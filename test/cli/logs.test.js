import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { appendFileSync, readFileSync, truncateSync } from 'node:fs';
import { test } from 'node:test';
import fc from 'fast-check';
import { FileHandler, Task } from 'taskfork';
import { offsetOfLastLines } from '../../src/cli/log/last-lines.ts';
import { until } from '../support/until.js';
import { untilFile } from '../support/works.js';
import { cliSandbox } from './support.js';

test('the log comes out byte for byte, from any offset, and a closed pipe ends it quietly', async (t) => {
  const box = await cliSandbox(t);
  const bytes = createHash('shake256', { outputLength: 3_000_000 }).update('seed').digest();
  box.write('input', bytes);
  const id = await box.finishShell('cat input');
  const line = `taskfork logs ${id} > all; taskfork logs -f --offset 7 ${id} > rest; taskfork logs ${id} | head -c 1 > one`;
  const { code, stderr } = await box.start('bash', ['-eo', 'pipefail', '-c', line]).done;
  assert.deepEqual({ code, stderr }, { code: 0, stderr: '' });
  assert.ok(readFileSync(box.path('all')).equals(bytes));
  assert.ok(readFileSync(box.path('rest')).equals(bytes.subarray(7)));
});

test('-n reads only the end of a huge log, and --json gives what readLog gives', async (t) => {
  const box = await cliSandbox(t);
  const id = await box.finishShell('echo start', { handler: new FileHandler({ dir: box.path('tasks') }) });
  // A hole that would take many minutes to read.
  const size = 2 ** 40;
  truncateSync(box.path(`tasks/${id}.log`), size);
  appendFileSync(box.path(`tasks/${id}.log`), '\na\nb\né\n');
  assert.equal(await box.ok(['logs', '-n', '2', id]), 'b\né');
  assert.deepEqual(await box.json(['logs', '-n', '1', id]), { text: 'é\n', nextOffset: size + 8 });
  assert.deepEqual(await box.json(['logs', '-n', '0', id]), { text: '', nextOffset: size + 8 });
});

test('the last lines are those that tail gives, with a built-in handler and with a custom one', async (t) => {
  const box = await cliSandbox(t);
  const builtIn = new FileHandler({ dir: box.dir, taskId: 'task' });
  const logs = fc.array(fc.constantFrom('\n', 'a', 'é', 'x'.repeat(65_535))).map((pieces) => pieces.join(''));
  await fc.assert(
    fc.asyncProperty(logs, fc.nat(6), async (log, count) => {
      const bytes = Buffer.from(log);
      box.write('task.log', bytes);
      const custom = { readLog: (offset) => bytes.subarray(offset, offset + 50_000) };
      const expected = count === 0 ? '' : (log.match(/[^\n]*\n|[^\n]+/g) ?? []).slice(-count).join('');
      for (const handler of [builtIn, custom]) {
        assert.equal(bytes.subarray(await offsetOfLastLines(handler, count)).toString(), expected);
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('a custom handler is read too, and what its module leaves open does not hold the command', async (t) => {
  const box = await cliSandbox(t);
  box.write(
    'handler.js',
    `import { FileHandler } from 'taskfork';
    if (process.env.HOLD) setInterval(() => {}, 1000);
    export class Plain extends FileHandler {
      static module = import.meta.url;
      async readLog(offset) { return (await super.readLog(offset)).text; }
    }`,
  );
  const id = await box.script(`import { Plain } from './handler.js';
    console.log(await Task.run(new Plain({ dir: 'tasks' }), Task.command(['seq', '3'])));`);
  const env = { HOLD: 'yes' };
  assert.equal(await box.ok(['logs', '-f', id], { env }), '1\n2\n3');
  assert.equal(await box.ok(['logs', '-n', '2', id], { env }), '2\n3');
});

test('-f waits for a pending task, shows its log live, and exits as it ended', async (t) => {
  const box = await cliSandbox(t);
  await box.manager.pause();
  const id = await box.queueShell(`echo one; ${untilFile('go')}; printf two; exit 3`);
  const follower = box.startCli(['logs', '-f', id]);
  await box.ok(['resume']);
  await until(() => follower.output.stdout === 'one\n');
  box.write('go');
  const { code, stdout, stderr } = await follower.done;
  assert.deepEqual({ code, stdout }, { code: 1, stdout: 'one\ntwo' });
  assert.match(stderr, new RegExp(`Task ${id} .* failed: .*code 3`));
});

test('Ctrl-C stops the following, and not the task', async (t) => {
  const box = await cliSandbox(t);
  const terminal = box.onTerminal(['run', '-f', '--shell', `echo started; ${untilFile('go')}`]);
  await until(() => terminal.screen.includes('started'));
  terminal.type('\x03');
  const { code, screen } = await terminal.done;
  assert.notEqual(code, 0);
  const [, id] = /Task (\w+) goes on/.exec(screen);
  box.write('go');
  assert.equal((await box.manager.waitForTask(id)).status, 'completed');
});

test('-f starts again when the log has been emptied', async (t) => {
  const box = await cliSandbox(t);
  const line = 'echo a long first line; until [ -e go ]; do sleep 0.01; done; echo last';
  const handler = new FileHandler({ dir: box.path('tasks') });
  const id = await box.manager.run(Task.shell(line), {}, { handler, cwd: box.dir });
  const follower = box.startCli(['logs', '-f', id]);
  await until(() => follower.output.stdout);
  box.write(`tasks/${id}.log`);
  box.write('go');
  assert.equal((await follower.done).stdout, 'a long first line\nlast\n');
});
