// Work that tests submit, and the ways to submit it.
import { appendFileSync, existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

export function echo(_handler, params) {
  return params;
}

export function pid() {
  return process.pid;
}

export function fail(_handler, { message = 'It broke.' }) {
  throw new Error(message);
}

/** Adds a line to a file, which shows how often and in what order tasks ran. */
export function note(_handler, { file, line }) {
  appendFileSync(file, `${line}\n`);
}

/** Runs until the file `gate` exists. */
export async function hold(_handler, { gate = '' }) {
  console.log('holding');
  while (!existsSync(gate)) await sleep(10);
  return 'released';
}

for (const work of [echo, pid, fail, note, hold]) work.module = import.meta.url;

/** Queues a task, and resolves to its final record. */
export async function queued({ manager }, ...task) {
  return manager.waitForTask(await manager.enqueue(...task));
}

/** Runs a task in a process of its own, and resolves to its final record. */
export async function forked({ manager }, ...task) {
  return manager.waitForTask(await manager.run(...task));
}

/** Queues `hold`, and resolves to its record once it is running. Writing the file `gate` in the sandbox ends it. */
export async function holding(box, options, gate = 'gate') {
  const id = await box.manager.enqueue(hold, { gate: box.path(gate) }, options);
  await box.untilLog(id, 'holding');
  return box.manager.getTaskStatus(id);
}

/** A shell line that ends once the test has written this file. */
export const untilFile = (name) => `until [ -e ${name} ]; do sleep 0.02; done`;
