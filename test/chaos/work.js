// The JavaScript that the run's tasks execute. work.sh does the same as a command.
import { existsSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { logLine, testify } from './evidence.js';

const STEP_MS = 10;

const PROCESS = `${process.pid}.${Date.now()}`;

let attempts = 0;
const newAttempt = () => `${PROCESS}.${attempts++}`;

/** A task that recovers has its trouble only the first time that it gets so far. */
export function hasTrouble({ folder, key, trouble, recovers }) {
  const note = `${folder}/troubled/${key}`;
  if (!trouble || existsSync(note)) return false;
  if (recovers) writeFileSync(note, '');
  return true;
}

function conclude(task, attempt) {
  const { folder, key } = task;
  const trouble = hasTrouble(task) ? task.trouble : undefined;
  if (trouble === 'throws') throw new Error('As planned.');
  if (trouble === 'exits') process.exit(3);
  // Asks for a SIGKILL from outside, which comes some tasks later, at any instruction.
  if (trouble === 'summons') writeFileSync(`${folder}/summons/${process.pid}`, key);
  if (trouble === 'dies') {
    testify(folder, key, attempt, 'dies');
    process.kill(process.pid, 'SIGKILL');
  }
  testify(folder, key, attempt, 'end');
  return key;
}

export function empty(_, task) {
  const attempt = newAttempt();
  testify(task.folder, task.key, attempt, 'start', ...(task.trouble ? [] : ['end']));
  return task.trouble ? conclude(task, attempt) : task.key;
}

export async function module(handler, task) {
  const { folder, key, steps, trouble } = task;
  const attempt = newAttempt();
  testify(folder, key, attempt, 'start');
  for (let step = 0; step < steps || trouble === 'hangs'; step++) {
    await sleep(STEP_MS);
    if (step % 2 === 0) await handler.writeLog(logLine(key, attempt, step));
    else console.log(logLine(key, attempt, step));
    testify(folder, key, attempt, 'step');
  }
  return conclude(task, attempt);
}
