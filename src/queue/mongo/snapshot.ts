import type { Document, Timestamp } from 'mongodb';
import { steadyNow } from '../../common/clock.ts';
import type { MongoConnection } from '../../mongo/connection.ts';
import { lengthOf, type Row } from './rows.ts';
import { ROWS } from './schema.ts';
import type { Selection } from './selection.ts';

/** A server keeps five minutes of history by default. */
const REUSE_FOR_MS = 30_000;
const REUSE_UP_TO_LENGTH = 4 * 1024 * 1024;
const KEYS_AT_ONCE = 10_000;

/** The indexed rows as they are throughout one epoch. They never change, so nothing is fetched twice. */
export class Snapshot {
  readonly epoch: string;
  readonly #connection: MongoConnection;
  readonly #time: Timestamp;
  readonly #takenAt = steadyNow();
  readonly #rows = new Map<string, Row | undefined>();
  readonly #fronts = new Map<string, { rows: Row[]; isAll: boolean }>();
  #length = 0;

  constructor(connection: MongoConnection, epoch: string, time: Timestamp) {
    this.#connection = connection;
    this.epoch = epoch;
    this.#time = time;
  }

  get isReusable(): boolean {
    return steadyNow() - this.#takenAt < REUSE_FOR_MS && this.#length < REUSE_UP_TO_LENGTH;
  }

  /** Those of the rows that exist. */
  async get(keys: readonly string[]): Promise<Row[]> {
    const missing = keys.filter((key) => !this.#rows.has(key));
    for (let start = 0; start < missing.length; start += KEYS_AT_ONCE) {
      const some = missing.slice(start, start + KEYS_AT_ONCE);
      await this.#fetch({ filter: { _id: { $in: some } } });
      for (const key of some) if (!this.#rows.has(key)) this.#rows.set(key, undefined);
    }
    return keys.flatMap((key) => this.#rows.get(key) ?? []);
  }

  /** The first rows of a selection that are not replaced. A fetch gets `extra` more, for later calls too. */
  async front(selection: Selection, limit: number, isReplaced: (row: Row) => boolean, extra: number): Promise<Row[]> {
    const { filter, sort, index } = selection;
    const name = JSON.stringify([filter, sort]);
    for (let known = this.#fronts.get(name); ; this.#fronts.set(name, known)) {
      const rows = known?.rows.filter((row) => !isReplaced(row)) ?? [];
      if (known?.isAll || rows.length >= limit) return rows.slice(0, limit);
      const wanted = Math.min(limit + extra + 2 * (known?.rows.length ?? 0), Number.MAX_SAFE_INTEGER);
      const fetched = await this.#fetch({ filter, sort, hint: index, limit: wanted });
      known = { rows: fetched, isAll: fetched.length < wanted };
    }
  }

  async #fetch(query: Document): Promise<Row[]> {
    const readConcern = { level: 'snapshot', atClusterTime: this.#time };
    const rows: Row[] = await this.#connection.runRepeatable((database) =>
      database.runCursorCommand({ find: ROWS, ...query, readConcern }).toArray(),
    );
    for (const row of rows) this.#rows.set(row._id, row);
    this.#length += lengthOf(rows);
    return rows;
  }
}
