import { subscribe } from 'node:diagnostics_channel';
import type { EventEmitter } from 'node:events';
import type { Untyped } from '../../common/types.ts';

type Listener = (...args: unknown[]) => void;

/** The events whose listeners decide how a task ends, or act when it does. */
const ENDINGS = /^(SIG[A-Z0-9]+|uncaughtException(Monitor)?|unhandledRejection|beforeExit|exit)$/;
const events: EventEmitter = process;

/** The listeners that a task puts on `process`, and the threads that it starts. Both would act on later tasks. */
export class Hooks {
  /** For each event that has got a listener lately, those that it had before. Mostly there is none to look at. */
  readonly #earlier = new Map<string, Listener[]>();
  #threads = 0;
  /** Listeners that are no longer followed have been left, or have run. */
  #isSpent = false;

  /** The listeners and threads that are there by now are the worker's own, or a preload's. */
  watch(): void {
    events.on('newListener', (event: string | symbol) => {
      if (typeof event !== 'string' || !ENDINGS.test(event) || this.#earlier.has(event)) return;
      this.#earlier.set(event, listenersOf(event));
    });
    // Not the `worker` event, which comes a tick later, and so may still be due for a preload's thread.
    subscribe('worker_threads', ({ worker }: Untyped) => {
      // Node's own, for module hooks such as those that compile TypeScript.
      if (worker.constructor.name === 'InternalWorker') return;
      this.#threads++;
      worker.once('exit', () => this.#threads--);
    });
  }

  /** The listeners that have been added so far are the handler's, which is still needed when the work has ended. */
  beginWork(): void {
    if (!this.hasListeners()) return;
    this.#isSpent = true;
    this.#earlier.clear();
  }

  /** The process is in no state for another task. */
  get areLeft(): boolean {
    return this.#isSpent || this.#threads > 0 || this.hasListeners() || process.hasUncaughtExceptionCaptureCallback();
  }

  hasListeners(): boolean {
    for (const event of this.#earlier.keys()) {
      if (this.#addedTo(event).length > 0) return true;
      this.#earlier.delete(event);
    }
    return false;
  }

  get awaitsBeforeExit(): boolean {
    return this.#earlier.has('beforeExit');
  }

  /** Call this during that event. The worker's own listener keeps the loop going, so they would be called without end. */
  dropBeforeExitListeners(): void {
    this.#isSpent = true;
    for (const listener of this.#addedTo('beforeExit')) events.off('beforeExit', listener);
    this.#earlier.delete('beforeExit');
  }

  /** Calls the work's `exit` listeners now, and not again at the exit. */
  runExitListeners(exitCode: number): void {
    this.#isSpent = true;
    const added = this.#addedTo('exit');
    const others = listenersOf('exit').filter((listener) => !added.includes(listener));
    events.removeAllListeners('exit').once('exit', () => {
      // Put back first, because the work's may call process.exit().
      for (const listener of others) events.on('exit', listener);
      for (const listener of added) listener.call(process, exitCode);
    });
    // A real event, because signal-exit listens by replacing emit().
    events.emit('exit', exitCode);
  }

  #addedTo(event: string): Listener[] {
    const earlier = this.#earlier.get(event);
    return earlier ? listenersOf(event).filter((listener) => !earlier.includes(listener)) : [];
  }
}

function listenersOf(event: string): Listener[] {
  return events.rawListeners(event) as Listener[];
}
