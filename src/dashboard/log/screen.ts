import { Pen, type Style } from './pen.ts';

interface Span {
  text: string;
  style: Style;
}

/** It is replaced and never changed, so a view can tell which lines to draw again. */
export type Line = readonly Span[];

export const MAX_LINES = 3000;
/** A longer line goes on in the next, so that a log without newlines is bounded too. */
export const MAX_COLUMNS = 2000;
/** Far beyond real output. Past it a line's colours are given up, to bound the page's elements. */
const MAX_SPANS = 200;

// biome-ignore-start lint/suspicious/noControlCharactersInRegex: they are what is being parsed.
/** Plain text, a control sequence, a title or link, a short escape, or one control character. */
const TOKEN =
  /([^\x00-\x08\x0a-\x1f\x7f]+)|\x1b\[([0-?]*)[ -/]*([@-~])|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]|./gs;
const UNFINISHED_SEQUENCE = /\x1b(?:\[[ -?]{0,64}|\][^\x07\x1b\n]{0,2048}\x1b?|[ -/]{0,2})$/;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: see above.

/** The end of a log as a terminal would show it: in colour, and with progress lines drawn over one another. */
export class Screen {
  readonly lines: Line[] = [[]];
  /** How many lines have left at the top. */
  dropped = 0;
  #row = 0;
  #column = 0;
  #unfinished = '';
  readonly #pen = new Pen();

  write(piece: string): void {
    const text = this.#unfinished + piece;
    const end = UNFINISHED_SEQUENCE.exec(text)?.index ?? text.length;
    this.#unfinished = text.slice(end);
    for (const [token, plain, parameters = '', command] of text.slice(0, end).matchAll(TOKEN)) {
      if (plain) this.#print(plain);
      else if (command) this.#obey(command, parameters);
      else if (token === '\n') this.#newLine();
      else if (token === '\r') this.#column = 0;
      else if (token === '\b') this.#column = Math.max(this.#column - 1, 0);
    }
    const excess = this.lines.splice(0, this.lines.length - MAX_LINES).length;
    this.dropped += excess;
    this.#row = Math.max(this.#row - excess, 0);
  }

  #obey(command: string, parameters: string): void {
    const number = Number.parseInt(parameters, 10) || 0;
    const distance = number || 1;
    const line = this.lines[this.#row] as Line;
    if (command === 'm') this.#pen.change(parameters);
    if (command === 'A' || command === 'F') this.#row = Math.max(this.#row - distance, 0);
    if (command === 'B' || command === 'E') this.#row = Math.min(this.#row + distance, this.lines.length - 1);
    if (command === 'C') this.#column = Math.min(this.#column + distance, MAX_COLUMNS);
    if (command === 'D') this.#column = Math.max(this.#column - distance, 0);
    if (command === 'E' || command === 'F') this.#column = 0;
    if (command === 'G') this.#column = Math.min(distance - 1, MAX_COLUMNS);
    if (command === 'K' && number === 0) this.lines[this.#row] = slice(line, 0, this.#column);
    if (command === 'K' && number === 2) this.lines[this.#row] = [];
  }

  #newLine(): void {
    this.#column = 0;
    this.lines[++this.#row] ??= [];
  }

  #print(text: string): void {
    for (let start = 0; start < text.length; ) {
      if (this.#column === MAX_COLUMNS) this.#newLine();
      const part = text.slice(start, start + MAX_COLUMNS - this.#column);
      this.lines[this.#row] = overwrite(this.lines[this.#row] as Line, this.#column, {
        text: part,
        style: this.#pen.style,
      });
      this.#column += part.length;
      start += part.length;
    }
  }
}

export function textOf(line: Line): string {
  return line.map(({ text }) => text).join('');
}

function overwrite(line: Line, column: number, span: Span): Line {
  const gap = column - line.reduce((length, { text }) => length + text.length, 0);
  const before = gap > 0 ? [...line, { text: ' '.repeat(gap), style: {} }] : slice(line, 0, column);
  const last = before.at(-1);
  if (last?.style === span.style) before[before.length - 1] = { ...last, text: last.text + span.text };
  else before.push(span);
  const spans = gap >= 0 ? before : [...before, ...slice(line, column + span.text.length, Infinity)];
  return spans.length > MAX_SPANS ? [{ text: textOf(spans), style: {} }] : spans;
}

function slice(line: Line, from: number, to: number): Span[] {
  const spans: Span[] = [];
  let column = 0;
  for (const { text, style } of line) {
    const part = text.slice(Math.max(from - column, 0), Math.max(to - column, 0));
    if (part) spans.push({ text: part, style });
    column += text.length;
  }
  return spans;
}
