import { callIn, inBox } from '../lib/box.js';
import { sideBySide } from '../lib/compare.js';
import { timesAsFast } from '../lib/targets.js';
import { benchFile } from '../lib/tools.js';
import { xargsRate } from '../sides/xargs.js';

export const title = 'Tasks with a process each';
export const sizes = { full: { count: 200, rounds: 3 }, quick: { count: 4, rounds: 1 } };
export const method = ({ count, rounds }) =>
  `${count} empty tasks with \`isolate\` in 2 slots, from the first submission to the last result, with no manager at
  first. The limit is xargs starting Node on the same module, two at a time. Medians of ${rounds}.`;

export async function measure({ count, rounds }) {
  const load = { count, slots: 2 };
  const rates = await sideBySide(rounds, {
    ours: () => inBox((box) => callIn(box, 'sides/taskfork.js#drain', { ...load, isolate: true })),
    theirs: () => inBox((box) => xargsRate(box, [process.execPath, benchFile('work/empty.js')], load)),
  });
  return [{ what: 'Isolated tasks, 2 slots', unit: '/s', ...rates, peer: 'starting Node', target: timesAsFast(0.6) }];
}
