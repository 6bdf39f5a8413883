import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync } from 'node:fs';
import { CLI, sandbox } from '../support/sandbox.js';
import { startOnTerminal } from '../support/terminal.js';

/** A sandbox with taskfork on its PATH, and short ways to call it. */
export async function cliSandbox(t, options) {
  const box = await sandbox(t, options);
  mkdirSync(box.path('bin'));
  symlinkSync(CLI, box.path('bin/taskfork'));
  box.env.PATH = `${box.path('bin')}:${box.env.PATH}`;

  /** It must succeed. Gives what it printed. */
  box.ok = async (args, callOptions) => {
    const { code, stdout, stderr } = await box.cli(args, callOptions);
    assert.equal(code, 0, stderr);
    return stdout.trimEnd();
  };
  box.json = async (args) => JSON.parse(await box.ok(['--json', ...args]));
  /** It must end with this code and such a message, and print no result. */
  box.fails = async (args, expectedCode, message, callOptions) => {
    const { code, stdout, stderr } = await box.cli(args, callOptions);
    assert.match(stderr, message);
    assert.deepEqual({ code, stdout }, { code: expectedCode, stdout: '' });
    return stderr;
  };
  box.onTerminal = (args, terminalOptions) => startOnTerminal(box, [process.execPath, CLI, ...args], terminalOptions);
  /** As if submitted from the sandbox, or from the folder `from`. */
  box.queueShell = (line, { from = box.dir, ...taskOptions } = {}) => {
    const own = process.cwd();
    process.chdir(from);
    try {
      return box.manager.enqueue({ kind: 'shell', line }, undefined, taskOptions);
    } finally {
      process.chdir(own);
    }
  };
  box.finishShell = async (line, taskOptions) =>
    (await box.manager.waitForTask(await box.queueShell(line, taskOptions))).id;
  return box;
}
