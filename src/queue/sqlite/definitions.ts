import type { Untyped } from '../../common/types.ts';
import type { Context, StoredTask } from '../task.ts';
import type { Statements } from './statements.ts';

type Definition = Pick<StoredTask, 'work' | 'context'>;

interface Known extends Definition {
  id: number;
}

const MAX_CACHED = 1000;
/** Only the tasks in one block of the table share a definition. Its users can then be found without an index. */
const BLOCK_SIZE = 64;

const blockOf = ({ seq }: StoredTask): number => seq - (seq % BLOCK_SIZE);

/**
 * A task's work and context are half of its bytes, never change in place, and are the same for most of a batch. They
 * are stored once, apart from the row that every transition rewrites.
 */
export class Definitions {
  readonly #sql: Statements;
  readonly #loaded = new Map<number, Known>();
  /** Finds the definition of a task that was loaded, or that was inserted in this transaction. */
  #byContext = new WeakMap<Context, Known>();
  #inserted = new Map<number, Map<Context, Known>>();
  /** Tasks that are submitted one by one tend to share a definition too. */
  #latest: { json: string; id: number; block: number } | undefined;

  constructor(sql: Statements) {
    this.#sql = sql;
  }

  /** A task from its row. */
  decode(json: string, id: number): StoredTask {
    const task: StoredTask = JSON.parse(json);
    const { work, context } = this.#loaded.get(id) ?? this.#load(id);
    task.work = work;
    task.context = context;
    return task;
  }

  /** The id of a stored task's definition, unless the task has been given another since. */
  idOf(task: StoredTask): number | undefined {
    const { work, context } = task;
    const known = this.#inserted.get(blockOf(task))?.get(context) ?? this.#byContext.get(context);
    return known?.work === work ? known.id : undefined;
  }

  /** The id of a new task's definition. */
  insert(task: StoredTask): number {
    const { work, context } = task;
    const block = blockOf(task);
    const inserted = this.#inserted.get(block) ?? new Map<Context, Known>();
    let known = inserted.get(context);
    if (known?.work !== work) {
      known = { id: this.#store(JSON.stringify({ work, context }), block), work, context };
      this.#inserted.set(block, inserted.set(context, known));
    }
    return known.id;
  }

  /** `task` has used it. */
  dropIfUnused(id: number, task: StoredTask): void {
    const sql = `DELETE FROM definitions WHERE id = ?
      AND NOT EXISTS (SELECT 1 FROM tasks WHERE seq >= ? AND seq < ? AND definition = definitions.id)`;
    const block = blockOf(task);
    if (this.#sql.write(sql, id, block, block + BLOCK_SIZE).changes > 0) this.#inserted = new Map();
  }

  endTransaction({ wasUndone }: { wasUndone: boolean }): void {
    if (this.#inserted.size > 0) this.#inserted = new Map();
    // The ids of an undone transaction are given out again.
    if (!wasUndone) return;
    this.#latest = undefined;
    this.#loaded.clear();
    this.#byContext = new WeakMap();
  }

  #store(json: string, block: number): number {
    const latest = this.#latest;
    const isStored =
      latest?.json === json &&
      latest.block === block &&
      this.#sql.rows('SELECT 1 FROM definitions WHERE id = ?', latest.id).length > 0;
    if (isStored) return latest.id;
    const id = Number(this.#sql.write('INSERT INTO definitions (json) VALUES (?)', json).lastInsertRowid);
    this.#latest = { json, id, block };
    return id;
  }

  #load(id: number): Known {
    const [json = ''] = this.#sql.rows<[string]>('SELECT json FROM definitions WHERE id = ?', id)[0] ?? [];
    const { work, context }: Definition = JSON.parse(json);
    // Many tasks share these objects.
    const known = { id, work: Object.freeze(work), context: Object.freeze(context) };
    if (this.#loaded.size >= MAX_CACHED) this.#loaded.clear();
    this.#loaded.set(id, known);
    this.#byContext.set(context, known);
    return known;
  }
}

/** A task's JSON without its definition. */
export function encodeState(task: StoredTask): string {
  const { work, context } = task;
  // Several times faster than making a copy without them.
  (task as Untyped).work = (task as Untyped).context = undefined;
  const json = JSON.stringify(task);
  task.work = work;
  task.context = context;
  return json;
}
