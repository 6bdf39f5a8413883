import type { StatementSyncInstance } from '@photostructure/sqlite';
import type { Database } from '../../common/sqlite.ts';
import type { Store, TaskQuery } from '../contract.ts';
import type { StoredTask } from '../task.ts';
import { STATUS_CODES } from './schema.ts';

type Parameter = string | number | null;

/** Sorts after any text that can follow a prefix. */
const LAST_CHARACTER = '\u{10ffff}';

export class SqliteStore implements Store {
  /** Whether anything has been written since this was last cleared. */
  hasWritten = false;
  readonly #database: Database;
  readonly #statements = new Map<string, StatementSyncInstance>();

  constructor(database: Database) {
    this.#database = database;
  }

  findTasks(query: TaskQuery): StoredTask[] {
    const [sql, ...parameters] = select(query);
    return this.#rows<[string]>(sql, parameters).map(([json]) => JSON.parse(json));
  }

  insertTask(task: StoredTask): void {
    this.#write(
      'INSERT INTO tasks (id, name, batch, "group", status, line, rank, json, seq) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)',
      [task.id, task.name, task.batch ?? null, task.group ?? null, ...changingColumns(task)],
    );
  }

  updateTask(task: StoredTask): void {
    const columns = changingColumns(task);
    // Setting a column rewrites its index entry even if it is the same, and a task seldom changes its group or batch.
    const { changes } = this.#write(
      'UPDATE tasks SET status = ?, line = ?, rank = ?, json = ? WHERE seq = ? AND batch IS ? AND "group" IS ?',
      [...columns, task.batch ?? null, task.group ?? null],
    );
    if (changes > 0) return;
    this.deleteTask(task);
    this.insertTask(task);
  }

  deleteTask(task: StoredTask): void {
    this.#write('DELETE FROM tasks WHERE seq = ?', [task.seq]);
  }

  get(key: string): string | undefined {
    return this.#rows<[string]>('SELECT text FROM records WHERE key = ?', [key])[0]?.[0];
  }

  put(key: string, text: string | undefined): void {
    if (text === undefined) this.#write('DELETE FROM records WHERE key = ?', [key]);
    else this.#write('INSERT INTO records VALUES (?, ?) ON CONFLICT DO UPDATE SET text = excluded.text', [key, text]);
  }

  scan(prefix: string, after: string, limit: number): [string, string][] {
    const [comparison, start] = after >= prefix ? ['>', after] : ['>=', prefix];
    const sql = `SELECT key, text FROM records WHERE key ${comparison} ? AND key < ? ORDER BY key LIMIT +?`;
    return this.#rows(sql, [start, prefix + LAST_CHARACTER, limit]);
  }

  execute(sql: string): void {
    this.#statement(sql).run();
  }

  #rows<Row>(sql: string, parameters: Parameter[]): Row[] {
    return this.#statement(sql).all(...parameters) as Row[];
  }

  #write(sql: string, parameters: Parameter[]): { changes: number | bigint } {
    this.hasWritten = true;
    return this.#statement(sql).run(...parameters);
  }

  #statement(sql: string): StatementSyncInstance {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#database.prepare(sql);
      statement.setReturnArrays(true);
      this.#statements.set(sql, statement);
    }
    return statement;
  }
}

function changingColumns(task: StoredTask): Parameter[] {
  return [STATUS_CODES[task.status], task.line ?? null, task.rank ?? null, JSON.stringify(task), task.seq];
}

// The plus in `LIMIT +?` keeps SQLite from planning the statement again each time that the limit is bound.
function select(query: TaskQuery): [sql: string, ...Parameter[]] {
  switch (query.by) {
    case 'ids':
      return query.ids.length === 1
        ? ['SELECT json FROM tasks WHERE id = ?', ...query.ids]
        : ['SELECT json FROM tasks WHERE id IN (SELECT value FROM json_each(?))', JSON.stringify(query.ids)];
    case 'idPrefix':
      return [
        'SELECT json FROM tasks WHERE id >= ? AND id < ? LIMIT +?',
        query.prefix,
        query.prefix + LAST_CHARACTER,
        query.limit,
      ];
    case 'line':
      return query.groups
        ? [
            `SELECT json FROM tasks INDEXED BY by_line WHERE line = ? AND "group" IN (SELECT value FROM json_each(?))
             ORDER BY rank, seq LIMIT +?`,
            query.line,
            JSON.stringify(query.groups),
            query.limit,
          ]
        : ['SELECT json FROM tasks WHERE line = ? ORDER BY rank, seq LIMIT +?', query.line, query.limit];
    case 'seq':
      return selectBySeq(query);
  }
}

function selectBySeq(query: TaskQuery & { by: 'seq' }): [sql: string, ...Parameter[]] {
  const { batch, group, name, status } = query.filter;
  // Most selective first: the first one's index is used.
  const columns = Object.entries({ batch, group, name, status: status && STATUS_CODES[status] }).filter(
    (column): column is [string, string | number] => column[1] !== undefined,
  );
  const index = columns[0] ? `INDEXED BY by_${columns[0][0]}` : '';
  const conditions = columns.map(([column]) => `"${column}" = ? AND `).join('');
  const order = query.newestFirst ? 'DESC' : 'ASC';
  return [
    `SELECT json FROM tasks ${index} WHERE ${conditions}seq > ? AND seq < ? ORDER BY seq ${order} LIMIT +?`,
    ...columns.map(([, value]) => value),
    query.above,
    query.below,
    query.limit,
  ];
}
