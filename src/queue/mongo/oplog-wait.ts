import type { Db, MongoClient } from 'mongodb';
import { steadyNow } from '../../common/clock.ts';
import type { MongoConnection } from '../../mongo/connection.ts';
import { isOutage } from '../../mongo/errors.ts';

const AWAIT_MS = 1000;

/**
 * A replica set of one node holds each journaled write back until the next whole millisecond, unless somebody is
 * waiting on its oplog, as a second node would be. This waits there, for an entry that never comes.
 */
export class OplogWait {
  readonly #connection: MongoConnection;
  #state: 'resting' | 'waiting' | 'useless' = 'resting';
  #wantedAt = 0;

  constructor(connection: MongoConnection) {
    this.#connection = connection;
  }

  /** Keeps it up for another second or two. */
  prolong(): void {
    this.#wantedAt = steadyNow();
    if (this.#state !== 'resting') return;
    this.#state = 'waiting';
    this.#connection
      .runAside((database, client) => this.#wait(database, client))
      // A user who may not read the oplog only goes without the speed.
      .catch(isOutage)
      .then((isWorthRepeating) => {
        this.#state = isWorthRepeating ? 'resting' : 'useless';
      });
  }

  async #wait(database: Db, client: MongoClient): Promise<boolean> {
    const { hosts, operationTime } = await database.command({ hello: 1 });
    if (hosts?.length !== 1) return false;
    const nothing = { ts: { $gte: operationTime }, op: 'none' };
    const options = { tailable: true, awaitData: true, maxAwaitTimeMS: AWAIT_MS };
    const cursor = client.db('local').collection('oplog.rs').find(nothing, options);
    while (!cursor.closed && steadyNow() - this.#wantedAt < AWAIT_MS) await cursor.tryNext();
    await cursor.close();
    return true;
  }
}
