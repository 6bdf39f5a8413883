import { callIn, inBox } from '../lib/box.js';
import { sideBySide } from '../lib/compare.js';
import { under } from '../lib/targets.js';

export const title = 'From `writeLog` to `tail` in another process';
export const sizes = { full: { lines: 200, rounds: 3 }, quick: { lines: 10, rounds: 1 } };
export const method = ({ lines, rounds }) =>
  `A task logs the time ${lines} times, 2 to 18 ms apart, with the default handler. Medians of ${rounds} runs.`;

export async function measure({ lines, rounds }) {
  const { ours } = await sideBySide(rounds, {
    ours: () => inBox((box) => callIn(box, 'sides/taskfork.js#tailLatency', { lines })),
  });
  return [
    { what: 'writeLog to tail, median', unit: 'ms', ours: ours.median, target: under(10, 'ms') },
    { what: 'writeLog to tail, 99th percentile', unit: 'ms', ours: ours.p99, target: under(25, 'ms') },
  ];
}
