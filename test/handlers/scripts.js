// Runs a few lines of code in a process of their own, with the package imported as `taskfork`.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';

const entry = JSON.stringify(import.meta.resolve('taskfork'));

/** `ended` resolves to `{ code, signal, output }`. A script that hangs is killed. */
export function startScript(code) {
  const child = spawn(process.execPath, ['--input-type=module', '-e', `import * as taskfork from ${entry};\n${code}`], {
    stdio: ['pipe', 'pipe', 'inherit'],
    timeout: 120_000,
  });
  let output = '';
  child.stdout.setEncoding('utf8').on('data', (text) => {
    output += text;
  });
  return { child, ended: once(child, 'close').then(([code, signal]) => ({ code, signal, output })) };
}

/** What the script printed. It must exit by itself, with 0. */
export async function runScript(code) {
  const { ended } = startScript(code);
  assert.deepEqual({ code: (await ended).code, signal: (await ended).signal }, { code: 0, signal: null });
  return (await ended).output;
}
