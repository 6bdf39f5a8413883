import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

function readOrEmpty(file) {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

/** The live processes, other than this one, that have this `NAME=value` in their environment: `{ pid, command }`. */
export function processesWith(variable) {
  const found =
    process.platform === 'linux'
      ? readdirSync('/proc')
          .filter((pid) => /^\d+$/.test(pid) && readOrEmpty(`/proc/${pid}/environ`).split('\0').includes(variable))
          .map((pid) => ({
            pid: Number(pid),
            command: readOrEmpty(`/proc/${pid}/cmdline`).replaceAll('\0', ' ').trim(),
          }))
      : execFileSync('ps', ['-AEww', '-o', 'pid=,command='], { encoding: 'utf8' })
          .split('\n')
          .filter((line) => `${line} `.includes(` ${variable} `))
          .map((line) => ({ pid: Number.parseInt(line, 10), command: line.replace(/^\s*\d+ /, '') }));
  return found.filter(({ pid }) => pid !== process.pid);
}

/** Signals a process that may have gone already. */
export function kill(pid, signal = 'SIGKILL') {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}
