import { setTimeout as pause } from 'node:timers/promises';
import type { ChangeStream, Db } from 'mongodb';
import type { MongoConnection } from '../../mongo/connection.ts';
import { HEAD } from './schema.ts';

/** Changes that follow each other closely are merged, so that a flood does not keep listeners and server busy. */
const MERGE_MS_FOR_EACH = 10;
const LONGEST_MERGE_MS = 150;
const REOPEN_MS = 500;
/** Also how long a stream stays open after its last listener has gone, for the next one. */
const AWAIT_MS = 1000;

/** Wakes listeners when the head changes. They poll too, so a stream that fails only costs time. */
export class Changes {
  readonly #connection: MongoConnection;
  readonly #listeners = new Set<() => void>();
  #isFollowing = false;

  constructor(connection: MongoConnection) {
    this.#connection = connection;
  }

  listen(listener: () => void): () => void {
    const own = (): void => listener();
    this.#listeners.add(own);
    if (!this.#isFollowing) this.#follow();
    return () => void this.#listeners.delete(own);
  }

  /** The stream itself ends with the connection. */
  close(): void {
    this.#listeners.clear();
  }

  async #follow(): Promise<void> {
    this.#isFollowing = true;
    while (this.#listeners.size > 0) {
      try {
        const stream = await this.#connection.runAside(async (database) => open(database));
        await this.#relay(stream).finally(() => this.#connection.runAside(() => stream.close()));
      } catch {
        await pause(REOPEN_MS, undefined, { ref: false });
      }
    }
    this.#isFollowing = false;
  }

  async #relay(stream: ChangeStream): Promise<void> {
    while (this.#listeners.size > 0) {
      const count = await this.#connection.runAside(() => takeBatch(stream));
      if (count === 0) continue;
      for (const listener of this.#listeners) listener();
      await pause(Math.min(count * MERGE_MS_FOR_EACH, LONGEST_MERGE_MS), undefined, { ref: false });
    }
  }
}

function open(database: Db): ChangeStream {
  return database.collection(HEAD).watch([{ $project: { _id: true } }], { maxAwaitTimeMS: AWAIT_MS });
}

async function takeBatch(stream: ChangeStream): Promise<number> {
  const count = (await stream.tryNext()) === null ? 0 : 1 + stream.bufferedCount();
  while (stream.bufferedCount() > 0) await stream.tryNext();
  return count;
}
