import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { test } from 'node:test';
import { startOnTerminal } from '../support/terminal.js';
import { until } from '../support/until.js';
import { cliSandbox } from './support.js';

const NAME = `my "odd" task: it's $(touch pwned)`;
const skipWithout = (shell) => ({ skip: spawnSync(shell, ['--version']).error && `${shell} is not installed` });

/** What is typed before Tab, and the word that it must become. */
async function casesIn(box) {
  const id = await box.queueShell('true', { name: NAME, group: 'videos', delay: 3_600_000 });
  box.write('some-job.js');
  return {
    conc: 'concurrency',
    'manager un': 'unit',
    'add --retry-d': '--retry-delay',
    'completion z': 'zsh',
    [`logs -n 5 ${id.slice(0, 6)}`]: id,
    'status my\\ ': NAME,
    'wait --group vi': 'videos',
    'list --status=failed,canc': '--status=failed,cancelled',
    'run some-j': 'some-job.js',
  };
}

const INTERACTIVE = {
  bash: { argv: ['bash', '--norc', '-i'], setUp: 'eval "$(taskfork completion bash)"' },
  zsh: { argv: ['zsh', '-f', '-i'], setUp: 'autoload compinit; compinit -uD; eval "$(taskfork completion zsh)"' },
};

for (const [shell, { argv, setUp }] of Object.entries(INTERACTIVE)) {
  test(`${shell} completes commands, options, ids, names, groups and paths`, skipWithout(shell), async (t) => {
    const box = await cliSandbox(t);
    const cases = { ...(await casesIn(box)), "status 'my": NAME, 'status "my': NAME };
    const terminal = startOnTerminal(box, argv, { env: { HOME: box.dir } });
    // From here on, entering a line records its last word. Completion still calls the real command.
    terminal.type(`${setUp}; taskfork() { printf '%s\\n' "\${@: -1}" >> words; }; taskfork ready\n`);
    await until(() => box.lines('words').length === 1);
    for (const [index, [typed, word]] of Object.entries(cases).entries()) {
      terminal.type(`taskfork ${typed}\t\n`);
      assert.equal(await until(() => box.lines('words')[index + 1]), word);
    }
    assert.equal(existsSync(box.path('pwned')), false);
    terminal.type('exit\n');
    await terminal.done;
  });
}

test('fish completes commands, options, ids, names, groups and paths', skipWithout('fish'), async (t) => {
  const box = await cliSandbox(t);
  const script = 'taskfork completion fish | source; complete -C "taskfork $argv[1]"';
  for (const [typed, word] of Object.entries(await casesIn(box))) {
    const { stdout } = await box.start('fish', ['--no-config', '-c', script, typed], { env: { HOME: box.dir } }).done;
    assert.equal(stdout.trimEnd().split('\t')[0], word);
  }
});

test('completing makes no home, and reads the one that --home names', async (t) => {
  const box = await cliSandbox(t);
  assert.equal(await box.ok(['__complete', 'fish', 'taskfork status ']), '');
  assert.equal(existsSync(box.home), false);
  await box.finishShell('true', { name: 'report' });
  const env = { TASKFORK_HOME: box.path('elsewhere') };
  assert.equal(await box.ok(['__complete', 'fish', 'taskfork --home=home status report'], { env }), 'report');
});
