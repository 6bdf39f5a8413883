import type { AsyncHook, AsyncLocalStorage } from 'node:async_hooks';
import { requireLazily } from '../common/require.ts';

const HOLDS_THE_PROCESS = new Set(['Timeout', 'TCPWRAP', 'PIPEWRAP']);

/**
 * Runs code whose timers and sockets do not keep the process alive, nor do those that they later lead to.
 * The MongoDB driver has no such option, and its heartbeats never stop.
 */
export class Background {
  readonly #scope: AsyncLocalStorage<true>;
  readonly #hook: AsyncHook;

  constructor() {
    const { AsyncLocalStorage, createHook } = requireLazily('node:async_hooks') as typeof import('node:async_hooks');
    this.#scope = new AsyncLocalStorage();
    this.#hook = createHook({
      init: (_id, type, _trigger, resource: { unref(): void }) => {
        // A socket is only half built at this point.
        if (HOLDS_THE_PROCESS.has(type) && this.#scope.getStore()) queueMicrotask(() => resource.unref());
      },
    }).enable();
  }

  /** Code that awaits the result goes on in its own scope, not in this one. */
  run<T>(action: () => T): T {
    return this.#scope.run(true, action);
  }

  /** Async hooks slow every await in the process, so they stay on no longer than they are needed. */
  end(): void {
    this.#hook.disable();
    this.#scope.disable();
  }
}
