// Every write changes one document, the head, on condition that its version is still the one that was read. That
// makes writes serializable. A small write keeps its rows in the head too, and so is a single round trip. When the
// head is full, a transaction moves its rows to the indexed collection, and a new epoch begins.

import type { ClientSession, Db, Document } from 'mongodb';
import { processBeganAt, steadyNow } from '../../common/clock.ts';
import type { MongoConnection } from '../../mongo/connection.ts';
import { driver } from '../../mongo/errors.ts';
import type { Row, Rows } from './rows.ts';
import { checkFormat, checkServer, createQueue, DURABLY, HEAD, HEAD_ID } from './schema.ts';
import { Snapshot } from './snapshot.ts';

/** Asks other writers to wait. Only progress depends on it: the version alone decides which write is stored. */
export interface Turn {
  writer: string;
  until: number;
  /** The session of the writer's transaction. */
  session?: ClientSession['id'];
}

/** The whole queue at one version. */
export interface View {
  version: number;
  /** Rows that replace the snapshot's. */
  recent: Rows;
  snapshot: Snapshot;
  turn?: Turn;
}

/** Reads the head, and with it the database's clock. */
export class HeadReader {
  readonly #connection: MongoConnection;
  readonly #shownUrl: string;
  #snapshot: Snapshot | undefined;
  #hasCheckedServer = false;
  #clockOffset = processBeganAt();

  constructor(connection: MongoConnection, shownUrl: string) {
    this.#connection = connection;
    this.#shownUrl = shownUrl;
  }

  /** The database's time at the last read, plus what has passed since. So it is never ahead. */
  now(): number {
    return Math.floor(steadyNow() + this.#clockOffset);
  }

  /** Holds every write that has been acknowledged, and none that a new primary could undo. */
  async read(): Promise<View> {
    const { firstBatch, atClusterTime } = await this.#connection.runRepeatable((database) => this.#fetch(database));
    const [{ format, epoch, version, recent, turn, now }] = firstBatch;
    checkFormat(format, this.#shownUrl);
    this.#clockOffset = now.getTime() - steadyNow();
    if (!this.#snapshot?.isReusable || this.#snapshot.epoch !== epoch) {
      this.#snapshot = new Snapshot(this.#connection, epoch, atClusterTime);
    }
    const rows = Object.values<Row>(recent).map((row) => [row._id, row] as const);
    return { version, recent: new Map(rows), snapshot: this.#snapshot, turn };
  }

  /** For when the server no longer has the snapshot. */
  forget(): void {
    this.#snapshot = undefined;
  }

  async #fetch(database: Db): Promise<Document> {
    if (!this.#hasCheckedServer) await checkServer(database, this.#shownUrl);
    this.#hasCheckedServer = true;
    const pipeline = [{ $match: { _id: HEAD_ID } }, { $set: { now: '$$NOW' } }];
    for (;;) {
      const readConcern = { level: 'snapshot' };
      const { cursor } = await database.command({ aggregate: HEAD, pipeline, cursor: {}, readConcern });
      if (cursor.firstBatch.length > 0) return cursor;
      await createQueue(database, this.#shownUrl);
    }
  }
}

export function isAt({ snapshot, version }: View): Document {
  return { epoch: snapshot.epoch, version };
}

/** Changes the head and raises its version, if it meets the condition. The driver never repeats a plain command. */
export async function advance(
  database: Db,
  condition: Document,
  change: Document,
  session?: ClientSession,
): Promise<boolean> {
  const updates = [{ q: { _id: HEAD_ID, ...condition }, u: { ...change, $inc: { version: 1 } } }];
  const command = { update: HEAD, updates, writeConcern: session ? undefined : DURABLY };
  const { n, writeErrors, writeConcernError } = await database.command(command, { session, ignoreUndefined: true });
  const error = writeErrors?.[0] ?? writeConcernError;
  if (error) throw new (driver().MongoServerError)(error);
  return n === 1;
}
