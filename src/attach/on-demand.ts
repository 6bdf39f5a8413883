import type { TaskHandler } from '../handler/handler.ts';
import { type Interceptors, intercept } from './adapt.ts';

const CLOSE_AFTER_MS = 300;

/** Opens the handler now and whenever it is used, and closes it between uses, so that it never holds a script open. */
export async function openOnDemand(handler: TaskHandler): Promise<TaskHandler> {
  const connection = new Connection(handler);
  await whileOpen(connection, () => undefined);
  return intercept(handler, INTERCEPTORS, connection);
}

class Connection {
  readonly #handler: TaskHandler;
  #opened: Promise<unknown> | undefined;
  #closed: Promise<unknown> = Promise.resolve();
  #users = 0;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(handler: TaskHandler) {
    this.#handler = handler;
  }

  async acquire(): Promise<void> {
    clearTimeout(this.#idleTimer);
    this.#users++;
    this.#opened ??= this.#closed.then(() => this.#handler.open());
    await this.#opened.catch((error) => {
      this.#opened = undefined;
      throw error;
    });
  }

  release(): void {
    if (--this.#users === 0) this.#idleTimer = setTimeout(() => this.close(), CLOSE_AFTER_MS).unref();
  }

  async close(): Promise<void> {
    clearTimeout(this.#idleTimer);
    if (this.#opened) this.#closed = this.#opened.then(() => this.#handler.close()).catch(() => undefined);
    this.#opened = undefined;
    await this.#closed;
  }
}

function whileOpen(connection: Connection, call: () => unknown): Promise<unknown> {
  return connection
    .acquire()
    .then(call)
    .finally(() => connection.release());
}

const INTERCEPTORS: Interceptors<Connection> = {
  writeLog: whileOpen,
  readLog: whileOpen,
  set: whileOpen,
  setValues: whileOpen,
  get: whileOpen,
  remove: whileOpen,
  setPercent: whileOpen,
  getPercent: whileOpen,
  open: (connection) => whileOpen(connection, () => undefined),
  close: (connection) => connection.close(),
  async *tail(connection, call): AsyncGenerator<string, void, void> {
    try {
      await connection.acquire();
      yield* call();
    } finally {
      connection.release();
    }
  },
};
