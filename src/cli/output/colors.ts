import { requireLazily } from '../../common/require.ts';
import type { Status } from '../../common/types.ts';

export type Color = 'red' | 'green' | 'yellow' | 'cyan' | 'magenta' | 'dim' | 'bold';

export const STATUS_COLORS: Record<Status, Color> = {
  pending: 'yellow',
  processing: 'cyan',
  retrying: 'magenta',
  completed: 'green',
  failed: 'red',
  cancelled: 'dim',
};

/** Whether the stream is a terminal that can redraw its lines. */
export function isTerminal(stream: NodeJS.WriteStream): boolean {
  return Boolean(stream.isTTY) && process.env.TERM !== 'dumb';
}

let palette: Record<Color, (text: string) => string> | undefined;

/** The text in that colour, if the stream that it is for shows colours. */
export function paint(color: Color | undefined, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  if (!color || !text || !isTerminal(stream) || process.env.NO_COLOR) return text;
  palette ??= (requireLazily('picocolors') as typeof import('picocolors')).createColors(true);
  return palette[color](text);
}
