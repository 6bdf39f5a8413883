import type { AnyBulkWriteOperation, ClientSession, Db, Document, MongoClient } from 'mongodb';
import { steadyNow } from '../../common/clock.ts';
import { messageOf, StorageError } from '../../common/errors.ts';
import { newId } from '../../common/ids.ts';
import type { MongoConnection } from '../../mongo/connection.ts';
import { isTransient } from '../../mongo/errors.ts';
import { fieldOf } from '../../mongo/field-names.ts';
import { advance, type HeadReader, isAt, type Turn, type View } from './head.ts';
import { lengthOf, type Row, type Rows } from './rows.ts';
import { DURABLY, ROWS } from './schema.ts';
import { MongoStore } from './store.ts';

const HEAD_ROWS = 80;
const HEAD_LENGTH = 128 * 1024;
/** A transaction has to fit the server's cache, and its time limit of a minute. */
const MAX_ROWS = 200_000;
const TURN_MS_FOR_EACH_ROW = 0.25;
const TURN_MS_FOR_EACH_CHARACTER = 1e-4;
const KEEP_RECEIPT_MS = 24 * 60 * 60 * 1000;
const END_TURN = { $unset: { turn: true } };

/** If it was stored, `view` is the queue right after it, where that is known. */
type Commit = { isStored: true; view?: View } | { isStored: false; error?: unknown };

/** Commits one process's writes, one at a time, and always finds out whether each was stored. */
export class Writer {
  readonly id = newId();
  readonly #connection: MongoConnection;
  readonly #head: HeadReader;
  readonly #patienceMs: number;
  #commits = 0;
  #session: ClientSession['id'];

  /** `patienceMs` is how long to wait for a server that went away during a commit. */
  constructor(connection: MongoConnection, head: HeadReader, patienceMs: number) {
    this.#connection = connection;
    this.#head = head;
    this.#patienceMs = patienceMs;
  }

  /** Stores the rows if the queue is still as in the view. A transaction gets `turnMs`, and more if it is large. */
  async commit(view: View, writes: Rows, turnMs: number): Promise<Commit> {
    if (writes.size > MAX_ROWS) {
      throw new StorageError(
        `One step can change ${MAX_ROWS} records in MongoDB, and this one changes ${writes.size}. Split it.`,
      );
    }
    const expiresAt = new Date(this.#head.now() + KEEP_RECEIPT_MS);
    const receipt = { _id: `receipt:${this.id}`, text: String(++this.#commits), expiresAt };
    const rows = new Map(writes).set(receipt._id, receipt);
    const recent = new Map(view.recent);
    for (const [key, row] of rows) recent.set(key, row);
    try {
      if (!fitsHead(recent)) {
        return {
          isStored: await this.#once((database, client) => this.#transact(database, client, view, rows, turnMs)),
        };
      }
      const $set = Object.fromEntries([...rows].map(([key, row]) => [`recent.${fieldOf(key)}`, row]));
      const isStored = await this.#once((database) => advance(database, isAt(view), { $set, ...END_TURN }));
      return isStored
        ? { isStored, view: { version: view.version + 1, recent, snapshot: view.snapshot } }
        : { isStored };
    } catch (error) {
      if (await this.#wasStored(view, receipt)) return { isStored: true };
      if (isTransient(error)) return { isStored: false, error };
      throw error;
    }
  }

  /** Holds the others back, unless one of them has taken a turn since the view. */
  async takeTurn({ turn }: View, turnMs: number): Promise<void> {
    const condition = { 'turn.writer': { $in: [null, this.id, turn?.writer ?? null] } };
    const $set = { turn: { writer: this.id, until: this.#head.now() + turnMs } };
    await this.#connection.runRepeatable((database) => advance(database, condition, { $set }));
  }

  async endTurn(): Promise<void> {
    // A turn also ends by itself.
    await this.#once((database) => advance(database, { 'turn.writer': this.id }, END_TURN)).catch(() => undefined);
  }

  /** A killed or frozen writer's transaction would keep its locks for a minute. */
  async abort({ session }: Pick<Turn, 'session'>): Promise<void> {
    if (!session) return;
    // If the server refuses, the minute has to pass.
    await this.#once((database) => database.admin().command({ killSessions: [session] })).catch(() => undefined);
  }

  #once<T>(operation: (database: Db, client: MongoClient) => Promise<T>): Promise<T> {
    return this.#connection.runRepeatable(operation, 0);
  }

  async #transact(database: Db, client: MongoClient, view: View, rows: Rows, turnMs: number): Promise<boolean> {
    const staying = fitsHead(rows) ? rows : new Map<string, Row>();
    const moving = [...new Map([...view.recent, ...rows]).values()].filter(({ _id }) => !staying.has(_id));
    const recent = Object.fromEntries([...staying].map(([key, row]) => [fieldOf(key), row]));
    const neededMs = turnMs + moving.length * TURN_MS_FOR_EACH_ROW + lengthOf(moving) * TURN_MS_FOR_EACH_CHARACTER;
    const session = client.startSession();
    try {
      this.#session = session.id;
      const turn: Turn = { writer: this.id, until: this.#head.now() + neededMs, session: session.id };
      if (!(await advance(database, isAt(view), { $set: { turn } }))) return false;

      session.startTransaction({ writeConcern: DURABLY });
      const options = { session, ordered: false, ignoreUndefined: true };
      await database.collection<Row>(ROWS).bulkWrite(moving.map(operationFor), options);
      const change = { $set: { epoch: newId(), recent }, ...END_TURN };
      if (!(await advance(database, isAt({ ...view, version: view.version + 1 }), change, session))) return false;
      await session.commitTransaction();
      return true;
    } finally {
      await session.endSession();
    }
  }

  /** Makes sure that a commit which got no answer can't still arrive, and then looks for its receipt. */
  async #wasStored(view: View, receipt: Row): Promise<boolean> {
    const deadline = steadyNow() + this.#patienceMs;
    const condition: Document = { $or: [isAt(view), { 'turn.writer': this.id }] };
    for (;;) {
      try {
        await this.abort({ session: this.#session });
        await this.#connection.runRepeatable((database) => advance(database, condition, END_TURN));
        this.#head.forget();
        return (await new MongoStore(await this.#head.read()).get(receipt._id)) === receipt.text;
      } catch (cause) {
        if (!isTransient(cause)) throw cause;
        if (steadyNow() < deadline) continue;
        const doubt = 'It went away during a write, which may or may not have been stored.';
        throw new StorageError(`${messageOf(cause)} ${doubt}`, { cause });
      }
    }
  }
}

function fitsHead(rows: Rows): boolean {
  return rows.size <= HEAD_ROWS && lengthOf(rows.values()) <= HEAD_LENGTH;
}

function operationFor(row: Row): AnyBulkWriteOperation<Row> {
  const filter = { _id: row._id };
  return row.text === undefined
    ? { deleteOne: { filter } }
    : { replaceOne: { filter, replacement: row, upsert: true } };
}
