import { closeSync, constants, type FSWatcher, watch, writeSync } from 'node:fs';
import { openPrivateFile } from '../common/files.ts';

const ROUTINE_INTERVAL_MS = 20;
const STROKE = Buffer.from('.');

/**
 * Wakes the processes of one home: writers touch a file, and listeners watch it.
 * Everyone who listens also polls, so a ring that fails or is missed only costs time.
 */
export class Bell {
  readonly #file: string;
  readonly #listeners = new Set<() => void>();
  #descriptor: number | undefined;
  #watcher: FSWatcher | undefined;
  #rangAt = 0;
  #owesRing = false;
  /** Made once, because a new timer would stand between a claim and its task's first line. */
  readonly #lateRing = setTimeout(() => this.#owesRing && this.ring(), ROUTINE_INTERVAL_MS).unref();

  constructor(file: string) {
    this.#file = file;
  }

  /** With `mayWait`, rings that follow each other closely are merged, so that a flood does not keep listeners busy. */
  ring({ mayWait = false } = {}): void {
    const now = Date.now();
    if (mayWait && Math.abs(now - this.#rangAt) < ROUTINE_INTERVAL_MS) {
      if (!this.#owesRing) this.#lateRing.refresh();
      this.#owesRing = true;
      return;
    }
    this.#rangAt = now;
    this.#owesRing = false;
    ignoringErrors(() => writeSync(this.#open(), STROKE, 0, 1, 0));
  }

  listen(listener: () => void): () => void {
    const own = (): void => listener();
    this.#listeners.add(own);
    this.#watcher ??= ignoringErrors(() => this.#watch());
    return () => {
      this.#listeners.delete(own);
      if (this.#listeners.size === 0) this.#stopWatching();
    };
  }

  close(): void {
    if (this.#owesRing) this.ring();
    this.#stopWatching();
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }

  #open(): number {
    this.#descriptor ??= openPrivateFile(this.#file, constants.O_WRONLY | constants.O_CREAT);
    return this.#descriptor;
  }

  #watch(): FSWatcher {
    this.#open();
    const notify = (): void => {
      for (const listener of this.#listeners) listener();
    };
    return watch(this.#file, { persistent: false }, notify).on('error', () => this.#stopWatching());
  }

  #stopWatching(): void {
    this.#watcher?.close();
    this.#watcher = undefined;
  }
}

function ignoringErrors<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
