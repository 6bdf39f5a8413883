import Anser from 'anser';

export type Style = Record<string, string | undefined>;

/** The parser's basic colours are hard to read on the log's dark ground, so these stand in. */
const READABLE: Record<string, string> = {
  '0, 0, 0': '#4a5163',
  '187, 0, 0': '#f7768e',
  '0, 187, 0': '#62d69f',
  '187, 187, 0': '#f0c36a',
  '0, 0, 187': '#7aa7ff',
  '187, 0, 187': '#c9a0f7',
  '0, 187, 187': '#66d1e6',
  '85, 85, 85': '#838ca3',
  '255, 85, 85': '#ff9aab',
  '0, 255, 0': '#8cebbd',
  '255, 255, 85': '#ffdb94',
  '85, 85, 255': '#a3c2ff',
  '255, 85, 255': '#dfc2ff',
  '85, 255, 255': '#97e6f5',
};

const DECORATIONS: Record<string, Style> = {
  bold: { fontWeight: 'bold' },
  dim: { opacity: '0.65' },
  italic: { fontStyle: 'italic' },
  underline: { textDecoration: 'underline' },
  strikethrough: { textDecoration: 'line-through' },
};

/** The colours and decorations that text is being written in. */
export class Pen {
  style: Style = {};
  readonly #parser = new Anser();

  /** Takes the parameters of an `ESC [ … m` sequence. */
  change(parameters: string): void {
    // The parser tells a style only along with some text.
    const { fg, bg, decorations } = this.#parser.ansiToJson(`\x1b[${parameters}m.`).at(-1) as Anser.AnserJsonEntry;
    const ink = fg ? `rgb(${fg})` : undefined;
    this.style = bg ? { color: ink, backgroundColor: `rgb(${bg})` } : { color: READABLE[fg] ?? ink };
    for (const name of decorations) Object.assign(this.style, DECORATIONS[name]);
  }
}
