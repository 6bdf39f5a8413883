import { callIn, inBox } from '../lib/box.js';
import { sideBySide } from '../lib/compare.js';
import { formatFigure } from '../lib/report.js';
import { within } from '../lib/targets.js';

export const title = 'Cost with a long history';
export const sizes = {
  full: { small: 1000, large: 1_000_000, logBytes: 2 ** 30, samples: 200, rounds: 5 },
  quick: { small: 200, large: 2000, logBytes: 2 ** 20, samples: 5, rounds: 1 },
};
export const method = ({ small, large, samples, rounds }) =>
  `One home is filled with ${large} tasks, and for each run a new one with ${small}. Half have finished, and half are first
  in line but blocked, a third each by a delay, a lock and a full group. A new process times ${samples} of each library
  call on each home in turn. A claim can't be timed alone, so its figure is the time that each of ${10 * samples} empty
  tasks takes to pass through warm workers. \`readLog\` reads the last KiB. Medians of ${rounds}.`;

const target = within(1.5);

async function compareCalls(largeBox, { small, large, samples, rounds }) {
  const fill = (box, count) => callIn(box, 'sides/history.js#fill', { count, samples });
  const timeCalls = (box, ids) => callIn(box, 'sides/history.js#timeCalls', { ids });
  const ids = await fill(largeBox, large);
  const { ours, theirs } = await sideBySide(rounds, {
    ours: () => timeCalls(largeBox, ids),
    theirs: () => inBox(async (box) => timeCalls(box, await fill(box, small))),
  });
  return Object.keys(ours).map((call) => ({
    what: `${call} at ${formatFigure(large)} tasks`,
    unit: 'ms',
    ours: ours[call],
    peer: `at ${formatFigure(small)} tasks`,
    theirs: theirs[call],
    target,
  }));
}

async function compareLogs(box, { logBytes, samples, rounds }) {
  const side = async (bytes) => {
    const id = await callIn(box, 'sides/history.js#writeLog', { bytes });
    return () => callIn(box, 'sides/history.js#timeReadLog', { id, bytes, samples });
  };
  const ms = await sideBySide(rounds, { ours: await side(logBytes), theirs: await side(1024) });
  return { what: `readLog at the end of ${logBytes / 2 ** 20} MiB`, unit: 'ms', ...ms, peer: 'of 1 KiB', target };
}

export async function measure(sizes) {
  return [...(await inBox((box) => compareCalls(box, sizes))), await inBox((box) => compareLogs(box, sizes))];
}
