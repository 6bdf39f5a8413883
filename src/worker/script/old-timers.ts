import type { AsyncLocalStorage } from 'node:async_hooks';
import { appendToFile } from '../../common/files.ts';
import { requireLazily } from '../../common/require.ts';
import type { Untyped } from '../../common/types.ts';
import { divertWrites } from '../../recording/divert.ts';

type Timer = NodeJS.Timeout & { _onTimeout: ((...args: unknown[]) => unknown) | null };

/** One attempt's share of the worker's life. It begins as the one before ends. */
type Turn = number;

/**
 * Keeps a timer that one task has unref()ed from printing into a later task's log, or failing it. Connection pools
 * leave such timers, so they are no reason to give up a worker.
 */
export class OldTimers {
  /** One of them has thrown, so what it belongs to may be in no state for another task. */
  haveFailed = false;

  readonly #log: string;
  readonly #owners = new WeakMap<Timer, { id: string; turn: Turn }>();
  #turn: Turn = 0;
  #taskId: string | undefined;
  /** Follows an old timer's callback, and what that sets off, until the turn in which it fired is over. */
  #scope: AsyncLocalStorage<{ id: string; firedIn: Turn }> | undefined;

  constructor(log: string) {
    this.#log = log;
    // Node does not export the class. Clearing the sample would take longer than letting it fire.
    const prototype = Object.getPrototypeOf(setTimeout(() => {}).unref());
    const { unref } = prototype;
    const watch = (timer: Timer): void => this.#watch(timer);
    prototype.unref = function (this: Timer): Timer {
      watch(this);
      return unref.call(this);
    };
  }

  beginTask(id: string): void {
    this.#taskId = id;
  }

  endTask(): void {
    this.#taskId = undefined;
    this.#turn++;
    // Tracking async context slows every await in the process.
    this.#scope?.disable();
  }

  /** Takes an uncaught error if it comes from an old timer, and says whether it did. */
  absorb(error: unknown): boolean {
    const id = this.#culprit();
    if (id === undefined) return false;
    const { inspect } = requireLazily('node:util') as typeof import('node:util');
    this.haveFailed = true;
    appendToFile(this.#log, `A timer that task ${id} left behind has failed: ${inspect(error)}\n`);
    return true;
  }

  /** The task whose old timer set off the code that is running now. */
  #culprit(): string | undefined {
    const firing = this.#scope?.getStore();
    return firing?.firedIn === this.#turn ? firing.id : undefined;
  }

  #watch(timer: Timer): void {
    const culprit = this.#culprit();
    const id = culprit ?? this.#taskId;
    const callback = timer._onTimeout;
    if (id === undefined || !callback) return;
    if (!this.#owners.has(timer)) timer._onTimeout = (...args) => this.#fire(timer, () => callback.apply(timer, args));
    // What an old timer sets is old from the start.
    this.#owners.set(timer, { id, turn: culprit ? -1 : this.#turn });
  }

  #fire(timer: Timer, callback: () => unknown): void {
    const { id, turn }: Untyped = this.#owners.get(timer);
    if (turn === this.#turn || timer.hasRef()) return void callback();
    this.#scope ??= this.#openScope();
    this.#scope.run({ id, firedIn: this.#turn }, () => {
      try {
        callback();
      } catch (error) {
        this.absorb(error);
      }
    });
  }

  #openScope(): AsyncLocalStorage<Untyped> {
    const { AsyncLocalStorage } = requireLazily('node:async_hooks') as typeof import('node:async_hooks');
    divertWrites(() => (this.#culprit() === undefined ? undefined : this.#log));
    return new AsyncLocalStorage();
  }
}
