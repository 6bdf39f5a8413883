import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { quoteForShell } from '../../src/common/shell.ts';

/**
 * Starts a program on a real pseudo-terminal, in a sandbox.
 * The child has `screen`, which grows, `type(text)`, and `done`, which gives `{ code, screen }`.
 */
export function startOnTerminal(box, argv, { env, columns = 100 } = {}) {
  const line = `stty cols ${columns} rows 30; exec ${argv.map(quoteForShell).join(' ')}`;
  const options = { cwd: box.dir, env: { ...box.env, SHELL: '/bin/sh', TERM: 'xterm', NO_COLOR: '', ...env } };
  // The script of macOS has other options, and can't read from the socket that Node gives it.
  const child =
    process.platform === 'darwin'
      ? spawn('bash', ['-c', 'exec script -q /dev/null sh -c "$0" < <(cat)', line], options)
      : spawn('script', ['-qefc', line, '/dev/null'], options);
  child.screen = '';
  child.stdout.setEncoding('utf8').on('data', (text) => {
    child.screen += text;
  });
  child.stdin.on('error', () => {});
  child.type = (text) => child.stdin.write(text);
  child.done = once(child, 'close').then(([code]) => ({ code, screen: child.screen }));
  return child;
}
