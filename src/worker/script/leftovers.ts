// What JavaScript work still has going on after it has returned.

import { subscribe } from 'node:diagnostics_channel';
import type { Socket } from 'node:net';
import { steadyNow } from '../../common/clock.ts';
import type { Untyped } from '../../common/types.ts';
import type { Hooks } from './hooks.ts';

const POLL_MS = 5;
const CONNECTIONS = new Set(['TCPSocketWrap', 'PipeWrap', 'UDPWrap']);
const NAMES: Record<string, string> = { Timeout: 'a timer', Immediate: 'a timer', ProcessWrap: 'a subprocess' };

export const SUBPROCESS = NAMES.ProcessWrap as string;

export class Leftovers {
  readonly #hooks: Hooks;
  /** An idle connection and one that awaits a response look alike, so HTTP requests are followed by themselves. */
  readonly #requests = new Set<unknown>();
  /** What is open on behalf of the task's handler. */
  #baseline: string[] = [];
  #onLoopEmpty: (() => void) | undefined;
  #checkAgain: (() => void) | undefined;
  /** One timer serves task after task, because most are over long before it fires. */
  readonly #timer = setTimeout(() => this.#checkAgain && setImmediate(this.#checkAgain), POLL_MS).unref();

  constructor(hooks: Hooks) {
    this.#hooks = hooks;
    const requests = this.#requests;
    subscribe('undici:request:create', ({ request }: Untyped) => requests.add(request));
    for (const end of ['trailers', 'error']) {
      subscribe(`undici:request:${end}`, ({ request }: Untyped) => requests.delete(request));
    }
    subscribe('http.client.request.start', ({ request }: Untyped) => {
      requests.add(request.once('close', () => requests.delete(request)));
    });
    process.on('beforeExit', () => {
      if (!this.#onLoopEmpty) return;
      // The next task may start before this event is over, and Node would exit under it if it gave the loop nothing.
      setImmediate(() => {});
      this.#onLoopEmpty();
    });
  }

  /** Counts what is open now as not the work's. */
  setBaseline(resources: string[]): void {
    this.#baseline = resources;
    this.#requests.clear();
  }

  /** Calls back if the event loop runs empty, which means that nothing can happen any more. */
  whenLoopIsEmpty(callback: (() => void) | undefined): void {
    this.#onLoopEmpty = callback;
  }

  /** Waits for the work's pending things to end, and names those that are left after `patienceMs` or at `giveUp()`. */
  settle(patienceMs: number, giveUp: () => boolean): Promise<string[]> {
    return new Promise((resolve) => {
      const deadline = steadyNow() + patienceMs;
      let idle: Socket[] | undefined;
      const end = (left: string[]): void => {
        for (const socket of idle ?? []) socket.ref();
        this.#onLoopEmpty = this.#checkAgain = undefined;
        resolve(left);
      };
      const endAmongOthers = (): void => {
        // What is open is not the work's, but it keeps Node from sending the event.
        if (this.#hooks.awaitsBeforeExit) process.emit('beforeExit', Number(process.exitCode ?? 0));
        else end([]);
      };
      const check = (): void => {
        let resources = process.getActiveResourcesInfo();
        const pending = this.#pendingAmong(resources);
        // Only an empty loop shows crypto and zlib work to be over, so idle connections must not hold it meanwhile.
        if (pending.length === 0 && resources.length > 0 && resources.every((type) => CONNECTIONS.has(type))) {
          idle = [...(idle ?? []), ...openSockets().map((socket) => socket.unref())];
          resources = process.getActiveResourcesInfo();
        }
        if (pending.length === 0 && resources.length > 0) endAmongOthers();
        else if (pending.length > 0 && giveUp()) end(pending);
        else if (steadyNow() >= deadline) end(pending.length > 0 ? pending : ['background work']);
        else this.#poll(check);
      };
      this.#onLoopEmpty = () => {
        if (!this.#hooks.awaitsBeforeExit) return end([]);
        // The work's listeners get this event too, and may start more.
        this.#hooks.dropBeforeExitListeners();
        this.#poll(check);
      };
      // A turn of the loop first, which also brings out unhandled rejections.
      setImmediate(check);
    });
  }

  #poll(check: () => void): void {
    this.#checkAgain = check;
    this.#timer.refresh();
  }

  #pendingAmong(resources: string[]): string[] {
    if (resources.length === 0) return resources;
    const allowed = [...this.#baseline];
    const pending = resources.filter((type) => {
      const index = allowed.indexOf(type);
      if (index >= 0) allowed.splice(index, 1);
      return index < 0 && !CONNECTIONS.has(type);
    });
    const names = pending.map((type) => NAMES[type] ?? (type.endsWith('ServerWrap') ? 'a server' : 'I/O'));
    return [...new Set(this.#requests.size > 0 ? [...names, 'a request'] : names)];
  }
}

/** The sockets that keep the event loop running. Node lists them nowhere else. */
function openSockets(): Socket[] {
  return (process as Untyped)._getActiveHandles().filter((handle: Untyped) => 'remoteAddress' in handle);
}
