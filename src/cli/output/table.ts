import { type Color, paint } from './colors.ts';
import { escapeText, truncate, widthOf } from './text.ts';

/** Raw text: the table escapes it. */
export type Cell = string | { text: string; color?: Color };

export interface Column {
  title?: string;
  alignRight?: boolean;
  /** On a terminal that is too narrow, it may be cut down to this width. */
  minWidth?: number;
  /** It is left out if no row has anything in it. */
  isOptional?: boolean;
  /** Where cutting is not enough, the columns that have this are left out, lowest first. */
  dropOrder?: number;
}

const GAP = '  ';

/** The lines of a table, with a heading if the columns have titles. It is fitted to the stream, if that is a terminal. */
export function renderTable(
  columns: readonly Column[],
  rows: readonly (readonly Cell[])[],
  stream: NodeJS.WriteStream = process.stdout,
): string[] {
  const heading = columns.map(({ title = '' }): Cell => ({ text: title, color: 'bold' }));
  const lines = (columns.some(({ title }) => title) ? [heading, ...rows] : rows).map((row) => row.map(escapeCell));
  const wanted = columns
    .map((column, index) => ({ ...column, index, width: widest(lines.map((cells) => cells[index]?.text ?? '')) }))
    .filter(({ isOptional, index }) => !isOptional || rows.some((row) => escapeCell(row[index] ?? '').text));
  const shown = stream.columns ? fit(wanted, stream.columns) : wanted;

  return lines.map((cells) =>
    shown
      .map(({ index, width, alignRight }) => {
        const text = truncate(cells[index]?.text ?? '', width);
        const padding = ' '.repeat(Math.max(width - widthOf(text), 0));
        const painted = paint(cells[index]?.color, text, stream);
        return alignRight ? padding + painted : painted + padding;
      })
      .join(GAP)
      .trimEnd(),
  );
}

/** Labels and values, one pair a line. A pair with no value is left out. */
export function renderFields(fields: Record<string, Cell | null | undefined | false>): string[] {
  const labelWidth = widest(Object.keys(fields).filter((label) => fields[label]));
  return Object.entries(fields).flatMap(([label, cell]) => {
    if (!cell) return [];
    const { text, color } = escapeCell(cell);
    return paint('dim', label.padEnd(labelWidth)) + GAP + paint(color, text);
  });
}

function escapeCell(cell: Cell): { text: string; color?: Color } {
  return typeof cell === 'string' ? { text: escapeText(cell) } : { ...cell, text: escapeText(cell.text) };
}

function widest(texts: string[]): number {
  return texts.reduce((width, text) => Math.max(width, widthOf(text)), 0);
}

/** Takes from the widest of the columns that can give, until all fit. */
function fit<Sized extends Column & { width: number }>(wanted: Sized[], room: number): Sized[] {
  const columns = wanted.map((column) => ({
    ...column,
    width: Math.min(column.width, column.minWidth ? room : Infinity),
  }));
  for (
    let excess = columns.reduce((sum, { width }) => sum + width + GAP.length, -GAP.length - room);
    excess > 0;
    excess--
  ) {
    const [donor] = columns.filter(({ width, minWidth = width }) => width > minWidth).sort((a, b) => b.width - a.width);
    if (!donor) return fitWithFewer(wanted, room) ?? columns;
    donor.width--;
  }
  return columns;
}

function fitWithFewer<Sized extends Column & { width: number }>(wanted: Sized[], room: number): Sized[] | undefined {
  const first = Math.min(...wanted.map(({ dropOrder = Infinity }) => dropOrder));
  const rest = wanted.filter(({ dropOrder }) => dropOrder !== first);
  return rest.length < wanted.length ? fit(rest, room) : undefined;
}
