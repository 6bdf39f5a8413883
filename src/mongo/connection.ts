import type { Db, MongoClient } from 'mongodb';
import { sleep } from '../common/alarm.ts';
import { StorageError } from '../common/errors.ts';
import { databaseOf, unlessInUrl } from '../common/mongo-url.ts';
import { Background } from './background.ts';
import { driver, isOutage, storageErrorFor } from './errors.ts';

/** It runs in the driver's scope, where timers do not hold the process, so it must call no user code. */
type MongoOperation<T> = (database: Db, client: MongoClient) => Promise<T>;

/** A server on a busy machine can be silent for a few seconds, and is not down. */
const SILENCE_MS = 4000;
// Polling, because a streaming monitor always has a read under way, which times out when a task blocks its event loop.
const CLIENT_DEFAULTS = {
  serverSelectionTimeoutMS: SILENCE_MS,
  connectTimeoutMS: SILENCE_MS,
  serverMonitoringMode: 'poll',
  // A batch of tasks would otherwise log in 100 times at once.
  maxPoolSize: 16,
} as const;
const DEFAULT_PATIENCE_MS = 2000;
const TICK_MS = 100;
const LINGER_MS = 1000;

interface Link {
  background: Background;
  opened: Promise<{ client: MongoClient; database: Db }>;
}

/**
 * This process's one client for a URL. It connects at the first call, and again after `close()` or a restart.
 * It keeps the process alive while a call is pending, and only then.
 */
export class MongoConnection {
  static readonly #byUrl = new Map<string, MongoConnection>();

  readonly #url: string;
  readonly #pending = new Set<Promise<unknown>>();
  #link: Link | undefined;
  #ticker: NodeJS.Timeout | undefined;
  #lingering: NodeJS.Timeout | undefined;
  /** Time spent waiting, counted in ticks: a task that blocks its event loop must not take the server for down. */
  #waitedMs = 0;
  /** An outage has outlasted one call's patience, so it is not waited out again by each call that follows. */
  #seemsDown = false;

  static to(url: string): MongoConnection {
    const connection = MongoConnection.#byUrl.get(url) ?? new MongoConnection(url);
    MongoConnection.#byUrl.set(url, connection);
    return connection;
  }

  private constructor(url: string) {
    this.#url = url;
  }

  /** Runs the operation at most once. The driver's errors become StorageErrors, and others pass unchanged. */
  run<T>(operation: MongoOperation<T>): Promise<T> {
    return this.#hold(async () => {
      await this.#persist(async () => {}, DEFAULT_PATIENCE_MS);
      return this.#persist(operation, 0);
    });
  }

  /** Runs an operation that is safe to repeat, and repeats it through an outage for as long as the patience lasts. */
  runRepeatable<T>(operation: MongoOperation<T>, patienceMs = DEFAULT_PATIENCE_MS): Promise<T> {
    return this.#hold(() => this.#persist(operation, this.#seemsDown ? DEFAULT_PATIENCE_MS : patienceMs));
  }

  /** Runs an operation that nobody waits for, such as watching, on the client that is there. It holds nothing open. */
  async runAside<T>(operation: MongoOperation<T>): Promise<T> {
    const link = this.#link;
    if (!link) throw new StorageError('MongoDB is not connected.');
    const { client, database } = await link.opened;
    return link.background.run(operation.bind(null, database, client));
  }

  /** Disconnects, unless a new call is under way by the time that the pending ones have ended. */
  async close(): Promise<void> {
    await Promise.allSettled(this.#pending);
    const link = this.#link;
    if (!link || this.#pending.size > 0) return;
    this.#link = undefined;
    await this.#hold(() => link.background.run(async () => (await link.opened).client.close()));
    link.background.end();
  }

  /** Disconnects unless a call comes soon, so that tasks which run one after another share the client. */
  release(): void {
    clearTimeout(this.#lingering);
    this.#lingering = setTimeout(() => this.close().catch(() => {}), LINGER_MS).unref();
  }

  async #hold<T>(action: () => Promise<T>): Promise<T> {
    clearTimeout(this.#lingering);
    this.#ticker ??= setInterval(() => {
      this.#waitedMs += TICK_MS;
    }, TICK_MS);
    const call = action();
    this.#pending.add(call);
    try {
      return await call;
    } finally {
      this.#pending.delete(call);
      if (this.#pending.size === 0) {
        clearInterval(this.#ticker);
        this.#ticker = undefined;
      }
    }
  }

  async #persist<T>(operation: MongoOperation<T>, patienceMs: number): Promise<T> {
    const deadline = this.#waitedMs + patienceMs;
    for (;;) {
      this.#link ??= this.#connect();
      const link = this.#link;
      let isConnected = false;
      try {
        const { client, database } = await link.opened;
        isConnected = true;
        const answer = await link.background.run(operation.bind(null, database, client));
        this.#seemsDown = false;
        return answer;
      } catch (error) {
        if (isConnected && !(error instanceof driver().MongoError || isOutage(error))) throw error;
        if (!isOutage(error) || this.#waitedMs >= deadline) {
          this.#seemsDown ||= isOutage(error) && patienceMs > DEFAULT_PATIENCE_MS;
          throw storageErrorFor(this.#url, error);
        }
        await sleep(TICK_MS);
      }
    }
  }

  #connect(): Link {
    const { MongoClient } = driver();
    const background = new Background();
    const options = { ...unlessInUrl(this.#url, CLIENT_DEFAULTS), readPreference: 'primary' } as const;
    const opened = background.run(async () => {
      const client = await MongoClient.connect(this.#url, options);
      return { client, database: client.db(databaseOf(this.#url)) };
    });
    opened.catch(() => {
      this.#link = undefined;
      background.end();
    });
    return { background, opened };
  }
}
