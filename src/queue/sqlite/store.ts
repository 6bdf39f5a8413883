import { LAST_CHARACTER, type Store, type TaskQuery } from '../contract.ts';
import type { StoredTask } from '../task.ts';
import { Definitions, encodeState } from './definitions.ts';
import { STATUS_CODES } from './schema.ts';
import { select } from './select.ts';
import type { Parameter, Statements } from './statements.ts';

/** What a transition changes in a task's row, and the row's key. */
function rowUpdateOf(task: StoredTask): Parameter[] {
  return [STATUS_CODES[task.status], task.line ?? null, task.rank ?? null, encodeState(task), task.seq];
}

const UPDATE_IF_SAME = `UPDATE tasks SET status = ?, line = ?, rank = ?, json = ?
  WHERE seq = ? AND batch IS ? AND "group" IS ? AND definition IS ?`;
const INSERT = `INSERT INTO tasks (id, name, batch, "group", definition, status, line, rank, json, seq)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`;

export class SqliteStore implements Store {
  readonly sql: Statements;
  readonly definitions: Definitions;

  constructor(sql: Statements) {
    this.sql = sql;
    this.definitions = new Definitions(sql);
  }

  findTasks(query: TaskQuery): StoredTask[] {
    return this.#tasksOf(...select(query, this.sql));
  }

  /** The tasks in a line that have this one's priority and came after it, in order. */
  findPeers(line: string, { priority, seq }: StoredTask, limit: number): StoredTask[] {
    const sql = 'SELECT json, definition FROM tasks WHERE line = ? AND rank = ? AND seq > ? ORDER BY seq LIMIT +?';
    return this.#tasksOf(sql, line, -priority, seq, limit);
  }

  insertTask(task: StoredTask): void {
    const { id, name, batch = null, group = null } = task;
    this.sql.write(INSERT, id, name, batch, group, this.definitions.insert(task), ...rowUpdateOf(task));
  }

  updateTask(task: StoredTask): void {
    const { batch = null, group = null } = task;
    // Setting a column rewrites its index entry even if it stays the same, and these three seldom change.
    const { changes } = this.sql.write(
      UPDATE_IF_SAME,
      ...rowUpdateOf(task),
      batch,
      group,
      this.definitions.idOf(task) ?? null,
    );
    if (changes > 0) return;
    this.deleteTask(task);
    this.insertTask(task);
  }

  deleteTask(task: StoredTask): void {
    const deleted = this.sql.rows<[number]>('DELETE FROM tasks WHERE seq = ? RETURNING definition', task.seq);
    for (const [definition] of deleted) this.definitions.dropIfUnused(definition, task);
  }

  get(key: string): string | undefined {
    return this.sql.rows<[string]>('SELECT text FROM records WHERE key = ?', key)[0]?.[0];
  }

  put(key: string, text: string | undefined): void {
    if (text === undefined) this.sql.write('DELETE FROM records WHERE key = ?', key);
    else this.sql.write('INSERT INTO records VALUES (?, ?) ON CONFLICT DO UPDATE SET text = excluded.text', key, text);
  }

  scan(prefix: string, after: string, limit: number): [string, string][] {
    const [comparison, start] = after >= prefix ? ['>', after] : ['>=', prefix];
    const sql = `SELECT key, text FROM records WHERE key ${comparison} ? AND key < ? ORDER BY key LIMIT +?`;
    return this.sql.rows(sql, start, prefix + LAST_CHARACTER, limit);
  }

  #tasksOf(sql: string, ...parameters: Parameter[]): StoredTask[] {
    return this.sql.rows<[string, number]>(sql, ...parameters).map((row) => this.definitions.decode(row[0], row[1]));
  }
}
