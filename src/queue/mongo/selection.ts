// A query is answered partly by MongoDB and partly from rows in memory, so each is described once for both.

import { LAST_CHARACTER, type TaskQuery } from '../contract.ts';
import { type Row, taskKey } from './rows.ts';

export interface Selection {
  /** The index that holds the rows in this order. */
  index: string;
  filter: Record<string, unknown>;
  sort: Record<string, 1 | -1>;
  matches(row: Row): boolean;
  compare(a: Row, b: Row): number;
}

export const nameOf = ({ filter, sort }: Selection): string => JSON.stringify([filter, sort]);

/** MongoDB orders text by its UTF-8 bytes, and JavaScript does not. */
const compareKeys = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));

export const compareInLine = (a: Row, b: Row): number =>
  Number(a.rank) - Number(b.rank) || Number(a.seq) - Number(b.seq);

export function selectKeys(prefix: string, after: string): Selection {
  return {
    index: '_id_',
    filter: { _id: { $gte: prefix, $gt: after, $lt: prefix + LAST_CHARACTER } },
    sort: { _id: 1 },
    matches: ({ _id }) => _id.startsWith(prefix) && compareKeys(_id, after) > 0,
    compare: (a, b) => compareKeys(a._id, b._id),
  };
}

export function selectTasks(query: Exclude<TaskQuery, { by: 'ids' }>): Selection {
  switch (query.by) {
    case 'idPrefix':
      return selectKeys(taskKey(query.prefix), '');
    case 'line':
      return selectLine(query);
    case 'seq':
      return selectBySeq(query);
  }
}

function selectLine({ line, groups }: TaskQuery & { by: 'line' }): Selection {
  return {
    index: groups ? 'by_group_line' : 'by_line',
    filter: groups ? { line, group: { $in: groups } } : { line },
    sort: { rank: 1, seq: 1 },
    matches: (row) => row.line === line && (!groups || groups.includes(row.group as string)),
    compare: compareInLine,
  };
}

function selectBySeq({ filter, above, below, newestFirst }: TaskQuery & { by: 'seq' }): Selection {
  // Most selective first: the first one's index is used.
  const fields = (['batch', 'group', 'name', 'status'] as const).filter((field) => filter[field] !== undefined);
  const direction = newestFirst ? -1 : 1;
  return {
    index: `by_${fields[0] ?? 'seq'}`,
    filter: { ...Object.fromEntries(fields.map((field) => [field, filter[field]])), seq: { $gt: above, $lt: below } },
    sort: { seq: direction },
    matches: (row) =>
      Number(row.seq) > above && Number(row.seq) < below && fields.every((field) => row[field] === filter[field]),
    compare: (a, b) => direction * (Number(a.seq) - Number(b.seq)),
  };
}
