import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

function readOrEmpty(file) {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

const FORKED_WITHOUT_EXEC = 0x40;

function stageOf(pid) {
  const stat = readOrEmpty(`/proc/${pid}/stat`);
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const [flags, memory, codeStart] = [fields[6], fields[20], fields[23]].map(Number);
  return { isFork: Boolean(flags & FORKED_WITHOUT_EXEC), isInExec: memory > 0 && codeStart === 0 };
}

/** The environment and the command line are empty in the middle of an exec, so this waits that out. */
function readPastExec(pid, name) {
  for (let text = readOrEmpty(`/proc/${pid}/${name}`); ; ) {
    if (text) return text;
    const { isInExec } = stageOf(pid);
    text = readOrEmpty(`/proc/${pid}/${name}`);
    if (!isInExec) return text;
  }
}

/** Until its exec, the child of a manager or worker has that one's command line, and must not be taken for it. */
function commandOf(pid) {
  const { isFork } = stageOf(pid);
  const command = readPastExec(pid, 'cmdline').replaceAll('\0', ' ').trim();
  return isFork && command.startsWith('taskfork:') ? '(a fork)' : command;
}

/** The live processes, other than this one, that have this `NAME=value` in their environment: `{ pid, command }`. */
export function processesWith(variable) {
  const found =
    process.platform === 'linux'
      ? readdirSync('/proc')
          .filter((pid) => /^\d+$/.test(pid) && readPastExec(pid, 'environ').split('\0').includes(variable))
          .map((pid) => ({ pid: Number(pid), command: commandOf(pid) }))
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
