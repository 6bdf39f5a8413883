import { removeFile } from '../../common/files.ts';
import { newId } from '../../common/ids.ts';
import type { Home } from '../../home/home.ts';
import type { Store, TaskQuery } from '../contract.ts';
import type { StoredTask } from '../task.ts';
import { Journal, sealJournal } from './journal.ts';
import { type RowUpdate, rowUpdateOf, type SqliteStore } from './store.ts';

/** Says in the database that a journal holds commits which the tables lack. */
interface StreakMark {
  journal: string;
  startedAt: number;
}

const MARK_KEY = 'streak:';
const TASKS_PER_STREAK = 128;
const MAX_ENTRY_LENGTH = 16 * 1024;

// Thrown for what a streak can't do from memory. The operation then runs again in an ordinary transaction.
const BEYOND_STREAK = Symbol('beyond the streak');

/**
 * A run of small transactions by one process, with no other writer between them. A SQLite commit writes whole pages,
 * and takes several times as long as an empty task. A streak commits by appending a line to a journal instead, which
 * survives a kill just as well. The next ordinary transaction, in whichever process, first folds it into the tables.
 */
export class Streak implements Store {
  readonly mark: StreakMark;
  readonly #store: SqliteStore;
  readonly #journal: Journal;
  /** As of the last commit, for the fold. */
  readonly #rows = new Map<number, RowUpdate>();
  readonly #records = new Map<string, string | undefined>();
  /** What the transaction under way has written. */
  #newRows: RowUpdate[] = [];
  #newRecords: [key: string, text: string | undefined][] = [];
  /** Operations change these in place, so after one has failed the streak is good only for the fold. */
  readonly #tasks = new Map<string, StoredTask>();
  #front: { line: string; tasks: StoredTask[]; next: number } | undefined;

  /** Call this inside an ordinary transaction. The streak begins when that has been committed. */
  constructor(home: Home, store: SqliteStore) {
    this.mark = { journal: newId(), startedAt: Date.now() };
    this.#store = store;
    store.put(MARK_KEY, JSON.stringify(this.mark));
    this.#journal = new Journal(journalFile(home, this.mark));
  }

  findTasks(query: TaskQuery): StoredTask[] {
    if (query.by === 'ids' && query.ids.length === 1) {
      const task = this.#tasks.get(query.ids[0] as string);
      return task ? [task] : this.#load(query);
    }
    if (query.by !== 'line' || query.limit !== 1 || query.groups) throw BEYOND_STREAK;

    this.#front ??= { line: query.line, tasks: this.#load({ ...query, limit: TASKS_PER_STREAK }), next: 0 };
    const front = this.#front;
    for (; front.line === query.line && front.next < front.tasks.length; front.next++) {
      const task = front.tasks[front.next] as StoredTask;
      if (task.line === query.line) return [task];
    }
    throw BEYOND_STREAK;
  }

  updateTask(task: StoredTask): void {
    // Tasks only leave lines during a streak, so the front that it has loaded stays the front.
    if (task.line !== undefined) throw BEYOND_STREAK;
    this.#newRows.push(rowUpdateOf(task));
  }

  get(key: string): string | undefined {
    const written = this.#newRecords.findLast((record) => record[0] === key);
    if (written) return written[1];
    return this.#records.has(key) ? this.#records.get(key) : this.#store.get(key);
  }

  put(key: string, text: string | undefined): void {
    this.#newRecords.push([key, text]);
  }

  readonly insertTask = beyondStreak;
  readonly deleteTask = beyondStreak;
  readonly scan = beyondStreak;

  /** False if another process has ended the streak. What was read may then be stale, and nothing has been stored. */
  commit(): boolean {
    // JSON text holds no tab or line break.
    let entry = String(this.#newRows.length);
    for (const row of this.#newRows) entry += `\t${row[3]}`;
    for (const [key, text] of this.#newRecords) entry += `\t${JSON.stringify(key)}\t${text ?? ''}`;
    if (entry.length > MAX_ENTRY_LENGTH || !this.#journal.append(entry)) return false;

    for (const row of this.#newRows) this.#rows.set(row[4], row);
    for (const [key, text] of this.#newRecords) this.#records.set(key, text);
    this.#newRows = [];
    this.#newRecords = [];
    return true;
  }

  get committed(): Committed {
    return { rows: this.#rows, records: this.#records };
  }

  close(): void {
    this.#journal.close();
  }

  #load(query: TaskQuery): StoredTask[] {
    return this.#store.findTasks(query).map((task) => {
      if (!this.#tasks.has(task.id)) this.#tasks.set(task.id, task);
      return this.#tasks.get(task.id) as StoredTask;
    });
  }
}

function beyondStreak(): never {
  throw BEYOND_STREAK;
}

interface Committed {
  rows: Map<number, RowUpdate>;
  records: Map<string, string | undefined>;
}

export function readMark(store: SqliteStore): StreakMark | undefined {
  const text = store.get(MARK_KEY);
  return text === undefined ? undefined : JSON.parse(text);
}

/** Ends the marked streak, and writes its commits to the tables. `own` is this process's streak, if it has one. */
export function foldStreak(home: Home, store: SqliteStore, mark: StreakMark, own: Streak | undefined): void {
  const isOwn = own?.mark.journal === mark.journal;
  const { rows, records } = isOwn ? own.committed : replay(sealJournal(journalFile(home, mark)));
  for (const row of rows.values()) store.updateRow(row);
  for (const [key, text] of records) store.put(key, text);
  store.put(MARK_KEY, undefined);
}

/** Call this once the fold has been committed. */
export function removeJournal(home: Home, mark: StreakMark): void {
  removeFile(journalFile(home, mark));
}

function replay(entries: string[]): Committed {
  const { rows, records }: Committed = { rows: new Map(), records: new Map() };
  for (const entry of entries) {
    const [rowCount, ...fields] = entry.split('\t');
    for (const json of fields.splice(0, Number(rowCount))) {
      const row = rowUpdateOf(JSON.parse(json), json);
      rows.set(row[4], row);
    }
    for (let index = 0; index < fields.length; index += 2) {
      records.set(JSON.parse(fields[index] as string), fields[index + 1] || undefined);
    }
  }
  return { rows, records };
}

function journalFile(home: Home, { journal }: StreakMark): string {
  return `${home.dir}/journals/${journal}`;
}
