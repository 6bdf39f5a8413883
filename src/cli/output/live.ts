import { Alarm } from '../../common/alarm.ts';
import { steadyNow } from '../../common/clock.ts';

const FRAME_MS = 150;
/** A frame can also be slow because the process was held up, which is no reason to freeze the screen afterwards. */
const LONGEST_REST_MS = 2000;
/** A line that wrapped would throw off the count of lines to go back over. */
const [NO_WRAP, WRAP] = ['\x1b[?7l', '\x1b[?7h'];
const [CLEAR_LINE, CLEAR_BELOW] = ['\x1b[2K', '\x1b[J'];

/** How many lines a frame may have and still be drawn over. */
export function roomOn(terminal: NodeJS.WriteStream): number {
  return Math.max((terminal.rows || 24) - 1, 1);
}

/** Draws frame after frame in one place on a terminal. Once the signal has fired it draws a last one, which stays. */
export async function animate(
  terminal: NodeJS.WriteStream,
  render: () => Promise<string[]>,
  signal?: AbortSignal,
): Promise<void> {
  const alarm = new Alarm();
  signal?.addEventListener('abort', alarm.ring);
  let shown: string[] = [];
  for (;;) {
    const [isLast, startedAt] = [signal?.aborted, steadyNow()];
    const lines = (await render()).slice(0, roomOn(terminal));
    if (lines.join('\n') !== shown.join('\n')) {
      const back = shown.length > 0 ? `\r\x1b[${shown.length}A` : '';
      terminal.write(`${back}${NO_WRAP}${lines.map((line) => `${CLEAR_LINE}${line}\n`).join('')}${WRAP}${CLEAR_BELOW}`);
      shown = lines;
    }
    if (isLast) return;
    // When there is much to read, showing it still takes only a small part of a core.
    const restMs = Math.min(10 * (steadyNow() - startedAt), LONGEST_REST_MS);
    await alarm.sleep(Math.max(FRAME_MS, restMs));
  }
}
