// One file that every process appends whole lines to, so their order is the order in which things happened.
import { openSync, readFileSync, writeSync } from 'node:fs';

export const evidenceFile = (folder) => `${folder}/evidence`;

// Kept open, so that an empty task stays as quick as those that a worker commits in streaks.
let descriptor;

/**
 * From a task: `start`, `step`, `end`, and `dies` before it kills its own process. `attempt` starts with a pid.
 * From the caller: `cancelling` and `cancelled`. From a submitter: `acknowledged`, with the id in place of `attempt`.
 */
export function testify(folder, key, attempt, ...events) {
  descriptor ??= openSync(evidenceFile(folder), 'a');
  writeSync(descriptor, events.map((event) => `${key} ${attempt} ${event}\n`).join(''));
}

/** Each line as `{ key, attempt, event, at }`, where `at` is its place in the file. */
export function readEvidence(folder) {
  const lines = readFileSync(evidenceFile(folder), 'utf8').split('\n').slice(0, -1);
  return lines.map((line, at) => {
    const [key, attempt, event] = line.split(' ');
    return { key, attempt, event, at };
  });
}

/** What an attempt writes to its own log, before it testifies to that step. */
export const logLine = (key, attempt, step) => `chaos ${key} ${attempt} ${step}`;
