import { callIn, inBox } from '../lib/box.js';
import { sideBySide } from '../lib/compare.js';
import { withMongo } from '../lib/daemons.js';
import { timesAsFast } from '../lib/targets.js';
import { PEER_VERSIONS, requireTool } from '../lib/tools.js';

export const title = 'Empty tasks on MongoDB';
export const sizes = { full: { count: 5000, rounds: 3 }, quick: { count: 30, rounds: 1 } };
export const method = ({ count, rounds }) =>
  `${count} tasks in 5 slots, which is Agenda's default, from the first submission to the last result. Each run has a
  new one-node replica set, and the submitter is connected before the clock. Agenda has no bulk call, so it saves 1000
  jobs at once, and runs them in its own process, told of each by its in-memory channel. taskfork forks its manager
  and workers on the clock. Medians of ${rounds}.`;

export async function measure({ count, rounds }) {
  requireTool('mongod');
  const load = { count, slots: 5 };
  const rates = await sideBySide(rounds, {
    ours: () => withMongo((queue) => inBox((box) => callIn(box, 'sides/taskfork.js#drain', load), { queue })),
    theirs: () => withMongo((url) => inBox((box) => callIn(box, 'sides/agenda.js#drain', { ...load, url }))),
  });
  const peer = `Agenda ${PEER_VERSIONS.agenda}, in-process`;
  return [{ what: 'Empty tasks on MongoDB, 5 slots', unit: '/s', ...rates, peer, target: timesAsFast(3) }];
}
