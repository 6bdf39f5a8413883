import { callIn, inBox } from '../lib/box.js';
import { sideBySide } from '../lib/compare.js';
import { startRedis } from '../lib/daemons.js';
import { timesAsFast } from '../lib/targets.js';
import { PEER_VERSIONS } from '../lib/tools.js';

export const title = 'Empty module tasks in child processes';
export const sizes = { full: { count: 20_000, rounds: 3 }, quick: { count: 100, rounds: 1 } };
export const method = ({ count, rounds }) =>
  `${count} tasks in batches of 1000. The clock runs from the first submission until the submitter has the last result,
  and both sides keep the finished tasks. Both fork their children on the clock, and taskfork its manager too. Redis is
  up before it, on a Unix socket with \`appendfsync everysec\`, while taskfork syncs each batch. Medians of ${rounds}.`;

async function compare(count, slots, rounds) {
  const rates = await sideBySide(rounds, {
    ours: () => inBox((box) => callIn(box, 'sides/taskfork.js#drain', { count, slots })),
    theirs: () =>
      inBox(async (box) =>
        callIn(box, 'sides/bullmq.js#drain', { socket: await startRedis(box, 'everysec'), count, slots }),
      ),
  });
  const peer = `BullMQ ${PEER_VERSIONS.bullmq}, sandboxed`;
  return { what: `Empty tasks, ${slots} slots`, unit: '/s', ...rates, peer, target: timesAsFast(3) };
}

export async function measure({ count, rounds }) {
  return [await compare(count, 2, rounds), await compare(count, 8, rounds)];
}
