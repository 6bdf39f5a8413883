import { until } from '../../test/support/until.js';
import { callIn, inBox } from '../lib/box.js';
import { sideBySide } from '../lib/compare.js';
import { startRedis, startServer } from '../lib/daemons.js';
import { batchesOf, now, perSecond } from '../lib/figures.js';
import { withReceiver } from '../lib/receiver.js';
import { timesAsFast } from '../lib/targets.js';
import { PEER_VERSIONS } from '../lib/tools.js';

export const title = 'HTTP tasks, accepted and delivered';
export const sizes = { full: { count: 10_000, rounds: 3 }, quick: { count: 50, rounds: 1 } };
export const method = ({ count, rounds }) =>
  `${count} POSTs on loopback in 20 slots, from the first submission to the last request's arrival. taskfork accepts them
  through \`taskfork serve\` and BullMQ through \`addBulk\`, 1000 at a time. The server, Redis (\`appendfsync everysec\`)
  and BullMQ's worker, which calls \`fetch\` in its own process, are up before the clock. taskfork's worker is forked on
  it. Medians of ${rounds}.`;

const slots = 20;

async function taskfork(box, { url, lastArrival }, count) {
  const call = await startServer(box);
  await box.manager.setConcurrency(slots, 'http:default');
  await call('/health');
  const startedAt = now();
  for (const numbers of batchesOf(count)) {
    await call(
      '/add-http-task',
      numbers.map((n) => ({ name: 'bench', url, data: { n } })),
    );
  }
  await lastArrival;
  await until(async () => (await box.manager.getMetrics()).completedTasks === count);
  return startedAt;
}

async function bullmq(box, { url }, count) {
  return callIn(box, 'sides/bullmq.js#deliver', { socket: await startRedis(box, 'everysec'), count, slots, url });
}

export async function measure({ count, rounds }) {
  // A side gives the time of its first submission, once its queue has recorded every delivery.
  const rateOf = (side) =>
    withReceiver(count, async (receiver) => {
      const startedAt = await inBox((box) => side(box, receiver, count));
      return perSecond(count, (await receiver.lastArrival) - startedAt);
    });
  const rates = await sideBySide(rounds, { ours: () => rateOf(taskfork), theirs: () => rateOf(bullmq) });
  const peer = `BullMQ ${PEER_VERSIONS.bullmq} with fetch`;
  return [{ what: `HTTP tasks, ${slots} slots`, unit: '/s', ...rates, peer, target: timesAsFast(2) }];
}
