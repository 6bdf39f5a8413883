import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import { sleep } from '../../common/alarm.ts';
import { OWNER_ONLY_FILE, openPrivateFile, removeFile } from '../../common/files.ts';
import { newId } from '../../common/ids.ts';
import type { Home } from '../../home/home.ts';

const STDOUT = 1;
const STDERR = 2;
const REDIRECT_TRIES = 100;
const probe = Buffer.alloc(1);

/**
 * Points this process's stdout and stderr at a file. Doing it to the descriptors themselves also catches what
 * subprocesses print, and V8's last words, and loses nothing to a kill.
 */
export class Output {
  readonly #home: Home;
  #file: string | undefined;
  /** The name of the open file, while that is a log which belongs to no task. */
  #spare: string | undefined;

  constructor(home: Home) {
    this.#home = home;
  }

  async redirect(file: string): Promise<void> {
    // A spool is removed once it is delivered, and a retry makes it anew.
    if (file === this.#file && (this.#spare !== undefined || existsSync(file))) {
      this.#spare = undefined;
      return;
    }
    // Opened before anything is closed, so that a failure leaves us with an output.
    closeSync(openPrivateFile(file, 'a'));
    this.dropSpare();
    for (const descriptor of [STDOUT, STDERR]) await reopen(descriptor, file);
    this.#file = file;
  }

  isEmpty(): boolean {
    return readSync(STDOUT, probe, 0, 1, 0) === 0;
  }

  /** Takes back the open file, which a task has left empty. Making a file for each task would halve the throughput. */
  keepAsSpare(name: string): void {
    this.#spare = name;
  }

  /** The name of an empty log for the next task. Its file may not exist yet. */
  spareLog(): string {
    // What is printed between tasks, as by a module's own timer, is no part of the next one's log.
    return this.#spare !== undefined && this.isEmpty() ? this.#spare : newId();
  }

  dropSpare(): void {
    if (this.#spare !== undefined) removeFile(this.#home.logFile(this.#spare));
    this.#spare = undefined;
  }
}

// Node has no dup2. A new descriptor gets the lowest free number, unless a thread of the pool takes that one first.
async function reopen(descriptor: number, file: string): Promise<void> {
  closeSync(descriptor);
  for (let tries = 0; tries < REDIRECT_TRIES; tries++) {
    const opened = openSync(file, 'a+', OWNER_ONLY_FILE);
    if (opened === descriptor) return;
    closeSync(opened);
    await sleep(1);
  }
  throw new Error(`Descriptor ${descriptor} was taken by other I/O, so the task's output can't be captured.`);
}
