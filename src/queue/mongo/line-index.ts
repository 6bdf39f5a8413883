import type { Row } from './rows.ts';
import { compareInLine } from './selection.ts';

/** Rows in memory, by line and in its order. A large batch on a lock reads a line's front once for each task. */
export class LineIndex {
  readonly #lines = new Map<string, Row[]>();

  constructor(rows: Iterable<Row>) {
    for (const row of rows) this.add(row);
  }

  add(row: Row): void {
    if (row.line === undefined) return;
    const rows = this.#lines.get(row.line) ?? [];
    rows.splice(placeOf(row, rows), 0, row);
    this.#lines.set(row.line, rows);
  }

  remove(row: Row | undefined): void {
    if (row?.line === undefined) return;
    const rows = this.#lines.get(row.line) as Row[];
    rows.splice(placeOf(row, rows), 1);
  }

  front(line: string, limit: number, matches: (row: Row) => boolean): Row[] {
    const front: Row[] = [];
    for (const row of this.#lines.get(line) ?? []) {
      if (front.length >= limit) break;
      if (matches(row)) front.push(row);
    }
    return front;
  }
}

/** How many of the sorted rows are ahead of this one. */
function placeOf(row: Row, rows: Row[]): number {
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (compareInLine(rows[middle] as Row, row) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}
