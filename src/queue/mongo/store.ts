import type { Store, TaskQuery } from '../contract.ts';
import type { StoredTask } from '../task.ts';
import type { View } from './head.ts';
import { LineIndex } from './line-index.ts';
import { type Row, taskKey, taskRow } from './rows.ts';
import { nameOf, type Selection, selectKeys, selectTasks } from './selection.ts';

/** The front of a line is read again for each claim, so one fetch gets enough for an epoch. */
const LINE_PREFETCH = 88;

/** One run of an operation on a view. Its writes stay in memory, for the queue to commit. */
export class MongoStore implements Store {
  readonly writes = new Map<string, Row>();
  readonly #view: View;
  /** The rows that are newer than the snapshot: the head's, and our own. */
  readonly #newer: Map<string, Row>;
  /** Of those rows, once a line has been read. */
  #lines: LineIndex | undefined;
  /** For each selection, how many of the snapshot's first rows are known to be replaced. */
  readonly #replaced = new Map<string, number>();

  constructor(view: View) {
    this.#view = view;
    this.#newer = new Map(view.recent);
  }

  async findTasks(query: TaskQuery): Promise<StoredTask[]> {
    const rows = await (query.by === 'ids'
      ? this.#get([...new Set(query.ids)].map(taskKey))
      : this.#select(selectTasks(query), query.limit, query.by === 'line' ? query.line : undefined));
    return rows.map(({ text }) => JSON.parse(text as string));
  }

  insertTask(task: StoredTask): void {
    this.#write(taskRow(task));
  }

  updateTask(task: StoredTask): void {
    this.#write(taskRow(task));
  }

  deleteTask(task: StoredTask): void {
    this.#write({ _id: taskKey(task.id) });
  }

  async get(key: string): Promise<string | undefined> {
    return (await this.#get([key]))[0]?.text;
  }

  put(key: string, text: string | undefined): void {
    this.#write({ _id: key, text });
  }

  async scan(prefix: string, after: string, limit: number): Promise<[string, string][]> {
    return (await this.#select(selectKeys(prefix, after), limit)).map(({ _id, text }) => [_id, text as string]);
  }

  #write(row: Row): void {
    this.#lines?.remove(this.#newer.get(row._id));
    this.#lines?.add(row);
    this.writes.set(row._id, row);
    this.#newer.set(row._id, row);
  }

  async #get(keys: string[]): Promise<Row[]> {
    const older = await this.#view.snapshot.get(keys.filter((key) => !this.#newer.has(key)));
    return [...older, ...keys.flatMap((key) => this.#newer.get(key) ?? []).filter(exists)];
  }

  async #select(selection: Selection, limit: number, line?: string): Promise<Row[]> {
    const rows = await this.#selectOlder(selection, limit, line === undefined ? 0 : LINE_PREFETCH);
    return [...rows, ...this.#selectNewer(selection, limit, line)].sort(selection.compare).slice(0, limit);
  }

  async #selectOlder(selection: Selection, limit: number, prefetch: number): Promise<Row[]> {
    const name = nameOf(selection);
    const found: Row[] = [];
    let index = this.#replaced.get(name) ?? 0;
    for (let isAll = false; !isAll && found.length < limit; ) {
      const wanted = index + limit - found.length;
      const rows = await this.#view.snapshot.front(selection, wanted, prefetch);
      isAll = rows.length < wanted;
      for (; index < rows.length && found.length < limit; index++) {
        const row = rows[index] as Row;
        if (!this.#newer.has(row._id)) found.push(row);
        else if (found.length === 0) this.#replaced.set(name, index + 1);
      }
    }
    return found;
  }

  #selectNewer({ matches }: Selection, limit: number, line: string | undefined): Row[] {
    if (line === undefined) return [...this.#newer.values()].filter((row) => exists(row) && matches(row));
    this.#lines ??= new LineIndex(this.#newer.values());
    return this.#lines.front(line, limit, matches);
  }
}

const exists = (row: Row): boolean => row.text !== undefined;
