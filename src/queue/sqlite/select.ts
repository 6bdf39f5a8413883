import { LAST_CHARACTER, type TaskFilter, type TaskQuery } from '../contract.ts';
import { STATUS_CODES } from './schema.ts';
import type { Parameter, Statements } from './statements.ts';

// The plus in `LIMIT +?` keeps SQLite from planning the statement again each time that the limit is bound.
export function select(query: TaskQuery, sql: Statements): [sql: string, ...Parameter[]] {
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
      return selectBySeq(query, sql);
  }
}

type SeqQuery = TaskQuery & { by: 'seq' };

function selectBySeq(query: SeqQuery, sql: Statements): [sql: string, ...Parameter[]] {
  const [source, ...parameters] = sourceOf(query, query.filter, bestIndex(query, sql));
  const order = query.newestFirst ? 'DESC' : 'ASC';
  return [`SELECT json, definition FROM ${source} ORDER BY seq ${order} LIMIT +?`, ...parameters, query.limit];
}

const COUNT_UP_TO = 20_000;

function bestIndex(query: SeqQuery, sql: Statements): keyof TaskFilter | undefined {
  const { batch, group, name, status } = query.filter;
  if (batch !== undefined) return 'batch';
  const other = group === undefined ? status && 'status' : 'group';
  if (name === undefined) return other;
  if (!other) return 'name';

  // No index has a name with anything else, and either side may be one task or a million, so both are counted a while.
  const count = (filter: TaskFilter, index: keyof TaskFilter, limit: number): number => {
    const [source, ...parameters] = sourceOf(query, filter, index);
    return (
      sql.rows<[number]>(`SELECT count(*) FROM (SELECT 1 FROM ${source} LIMIT +?)`, ...parameters, limit)[0]?.[0] ?? 0
    );
  };
  const named = count({ name }, 'name', COUNT_UP_TO);
  return count({ group, status }, other, named) < named ? other : 'name';
}

function sourceOf({ above, below }: SeqQuery, filter: TaskFilter, index?: string): [sql: string, ...Parameter[]] {
  const { batch, group, name, status } = filter;
  const columns = Object.entries({ batch, group, name, status: status && STATUS_CODES[status] }).filter(
    (column): column is [string, string | number] => column[1] !== undefined,
  );
  const conditions = columns.map(([column]) => `"${column}" = ? AND `).join('');
  const table = index ? `tasks INDEXED BY by_${index}` : 'tasks';
  return [`${table} WHERE ${conditions}seq > ? AND seq < ?`, ...columns.map(([, value]) => value), above, below];
}
