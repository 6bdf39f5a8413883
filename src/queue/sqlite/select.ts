import type { TaskQuery } from '../contract.ts';
import { STATUS_CODES } from './schema.ts';
import type { Parameter } from './statements.ts';

/** Sorts after any text that can follow a prefix. */
export const LAST_CHARACTER = '\u{10ffff}';

// The plus in `LIMIT +?` keeps SQLite from planning the statement again each time that the limit is bound.
export function select(query: TaskQuery): [sql: string, ...Parameter[]] {
  switch (query.by) {
    case 'ids':
      return query.ids.length === 1
        ? ['SELECT json, definition FROM tasks WHERE id = ?', ...query.ids]
        : [
            'SELECT json, definition FROM tasks WHERE id IN (SELECT value FROM json_each(?))',
            JSON.stringify(query.ids),
          ];
    case 'idPrefix':
      return [
        'SELECT json, definition FROM tasks WHERE id >= ? AND id < ? LIMIT +?',
        query.prefix,
        query.prefix + LAST_CHARACTER,
        query.limit,
      ];
    case 'line':
      return query.groups
        ? [
            `SELECT json, definition FROM tasks INDEXED BY by_line WHERE line = ? AND "group" IN (SELECT value FROM json_each(?))
             ORDER BY rank, seq LIMIT +?`,
            query.line,
            JSON.stringify(query.groups),
            query.limit,
          ]
        : ['SELECT json, definition FROM tasks WHERE line = ? ORDER BY rank, seq LIMIT +?', query.line, query.limit];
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
    `SELECT json, definition FROM tasks ${index} WHERE ${conditions}seq > ? AND seq < ? ORDER BY seq ${order} LIMIT +?`,
    ...columns.map(([, value]) => value),
    query.above,
    query.below,
    query.limit,
  ];
}
