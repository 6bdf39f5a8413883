import type { Status } from '../../common/types.ts';
import type { StoredTask } from '../task.ts';

/** A task or a record as MongoDB holds it: its JSON, and the fields that it is looked up by. */
export interface Row {
  _id: string;
  /** Absent in a row that stands for a deletion. */
  text?: string;
  seq?: number;
  status?: Status;
  name?: string;
  group?: string;
  batch?: string;
  line?: string;
  rank?: number;
  /** MongoDB deletes the row at this time. */
  expiresAt?: Date;
}

/** By key. */
export type Rows = ReadonlyMap<string, Row>;

export const taskKey = (id: string): string => `task:${id}`;

export function taskRow(task: StoredTask): Row {
  const { id, seq, status, name, group, batch, line, rank } = task;
  return { _id: taskKey(id), text: JSON.stringify(task), seq, status, name, group, batch, line, rank };
}

export function lengthOf(rows: Iterable<Row>): number {
  let length = 0;
  for (const { _id, text = '' } of rows) length += _id.length + text.length;
  return length;
}
