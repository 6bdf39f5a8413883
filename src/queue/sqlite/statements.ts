import type { StatementSyncInstance } from '@photostructure/sqlite';
import type { Database } from '../../common/sqlite.ts';

export type Parameter = string | number | null;

/** Runs SQL, and prepares each statement once. */
export class Statements {
  /** Whether anything has been written since this was last cleared. */
  hasWritten = false;
  readonly #database: Database;
  readonly #prepared = new Map<string, StatementSyncInstance>();

  constructor(database: Database) {
    this.#database = database;
  }

  rows<Row extends unknown[]>(sql: string, ...parameters: Parameter[]): Row[] {
    return this.#prepare(sql).all(...parameters) as Row[];
  }

  write(sql: string, ...parameters: Parameter[]): { changes: number | bigint; lastInsertRowid: number | bigint } {
    this.hasWritten = true;
    return this.#prepare(sql).run(...parameters);
  }

  execute(sql: string): void {
    this.#prepare(sql).run();
  }

  #prepare(sql: string): StatementSyncInstance {
    let statement = this.#prepared.get(sql);
    if (!statement) {
      statement = this.#database.prepare(sql);
      statement.setReturnArrays(true);
      this.#prepared.set(sql, statement);
    }
    return statement;
  }
}
