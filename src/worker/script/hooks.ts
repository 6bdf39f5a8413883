import type { EventEmitter } from 'node:events';

type Listener = (...args: unknown[]) => void;

/** The events whose listeners decide how a task ends, or act when it does. */
const ENDINGS = /^(SIG[A-Z0-9]+|uncaughtException(Monitor)?|unhandledRejection|beforeExit|exit)$/;
const events: EventEmitter = process;

/** The listeners that a task puts on `process`, which would act on the tasks after it. */
export class Hooks {
  /** For each event that has got a listener lately, those that it had before. Mostly there is none to look at. */
  readonly #earlier = new Map<string, Listener[]>();

  /** The listeners that are there by now are the worker's own, or a preload's. */
  watch(): void {
    events.on('newListener', (event: string | symbol) => {
      if (typeof event !== 'string' || !ENDINGS.test(event) || this.#earlier.has(event)) return;
      this.#earlier.set(event, listenersOf(event));
    });
  }

  /** The process is in no state for another task. */
  get areLeft(): boolean {
    return this.#hasListeners() || process.hasUncaughtExceptionCaptureCallback();
  }

  #hasListeners(): boolean {
    for (const event of this.#earlier.keys()) {
      if (this.#addedTo(event).length > 0) return true;
      this.#earlier.delete(event);
    }
    return false;
  }

  #addedTo(event: string): Listener[] {
    const earlier = this.#earlier.get(event);
    return earlier ? listenersOf(event).filter((listener) => !earlier.includes(listener)) : [];
  }
}

function listenersOf(event: string): Listener[] {
  return events.rawListeners(event) as Listener[];
}
