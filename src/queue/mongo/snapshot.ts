import type { Document, Timestamp } from 'mongodb';
import { steadyNow } from '../../common/clock.ts';
import type { MongoConnection } from '../../mongo/connection.ts';
import { lengthOf, type Row } from './rows.ts';
import { ROWS } from './schema.ts';
import { nameOf, type Selection } from './selection.ts';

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

  /** At least the first `count` rows of a selection, or all. A fetch gets `extra` more, for later calls too. */
  async front(selection: Selection, count: number, extra: number): Promise<readonly Row[]> {
    const { filter, sort, index } = selection;
    const name = nameOf(selection);
    const known = this.#fronts.get(name);
    if (known && (known.isAll || known.rows.length >= count)) return known.rows;
    const wanted = Math.min(count + extra + (known?.rows.length ?? 0), Number.MAX_SAFE_INTEGER);
    const rows = await this.#fetch({ filter, sort, hint: index, limit: wanted });
    this.#fronts.set(name, { rows, isAll: rows.length < wanted });
    return rows;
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
