import { availableParallelism } from 'node:os';
import { callIn, inBox } from '../lib/box.js';
import { sideBySide } from '../lib/compare.js';
import { startRedis } from '../lib/daemons.js';
import { timesAsFast } from '../lib/targets.js';
import { PEER_VERSIONS } from '../lib/tools.js';

export const title = 'From submission to the first line, with a warm worker';
export const sizes = { full: { samples: 150, rounds: 7 }, quick: { samples: 5, rounds: 1 } };
export const method = ({ samples, rounds }) =>
  `The clock runs from the call of \`Task.execute\` or \`queue.add\` to the task's first line, in a child that has run
  20 tasks, after 10 ms with an empty queue. Both sides sync each submission: Redis has \`appendfsync always\`.
  Medians of ${rounds} runs of ${samples} tasks.`;

const DEFAULT_SLOTS = Math.max(availableParallelism(), 2);

export async function measure({ samples, rounds }) {
  const ms = await sideBySide(rounds, {
    ours: () => inBox((box) => callIn(box, 'sides/taskfork.js#latency', { samples })),
    theirs: () =>
      inBox(async (box) => {
        const socket = await startRedis(box, 'always');
        return callIn(box, 'sides/bullmq.js#latency', { socket, samples, slots: DEFAULT_SLOTS });
      }),
  });
  const peer = `BullMQ ${PEER_VERSIONS.bullmq}, sandboxed`;
  return [{ what: 'Submission to first line, warm', unit: 'ms', ...ms, peer, target: timesAsFast(2) }];
}
