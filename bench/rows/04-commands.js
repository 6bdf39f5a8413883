import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../test/support/until.js';
import { callIn, inBox, outputOf } from '../lib/box.js';
import { sideBySide } from '../lib/compare.js';
import { startPueue } from '../lib/daemons.js';
import { perSecond, sample, timeOf } from '../lib/figures.js';
import { timesAsFast } from '../lib/targets.js';
import { requireTool } from '../lib/tools.js';
import { xargsRate } from '../sides/xargs.js';

export const title = 'Commands';
export const sizes = {
  full: { count: 1000, pueueCount: 12, rounds: 3 },
  quick: { count: 20, pueueCount: 2, rounds: 1 },
};
export const method = ({ count, pueueCount, rounds }) =>
  `${count} runs of \`true\` in 2 slots (${pueueCount} for pueue). For taskfork, GNU parallel and xargs the clock covers
  the whole program, from its fork to its exit. The servers of pueue and task-spooler are up before it, and it runs from
  their first \`add\` to the end of their last command. The tuned GNU parallel has \`--ungroup\` and \`/bin/sh\`, so it
  does not keep each command's output apart. Only taskfork and pueue store their queues. execa alone is
  the library that taskfork starts commands with, in a process for each slot, with no queue and no logs. Medians of ${rounds}.`;

const slots = 2;

async function taskfork(box, count) {
  return perSecond(count, await timeOf(() => callIn(box, 'sides/taskfork.js#runCommands', { count, slots })));
}

async function execaAlone(box, count) {
  const run = () => callIn(box, 'sides/execa.js#runInTurn', { count: count / slots });
  return perSecond(count, await timeOf(() => Promise.all(Array.from({ length: slots }, run))));
}

async function gnuParallel(box, count, { isTuned }) {
  requireTool('parallel');
  const args = [`-j${slots}`, '--joblog', 'jobs.log', ...(isTuned ? ['--ungroup'] : []), 'true'];
  const env = { PARALLEL_HOME: box.dir, HOME: box.dir, ...(isTuned && { PARALLEL_SHELL: '/bin/sh' }) };
  // Its first run works out, and stores, how long a command line may be.
  await outputOf(box.start('parallel', args, { env, input: 'x\n' }));
  const ms = await timeOf(() => outputOf(box.start('parallel', args, { env, input: 'x\n'.repeat(count) })));
  assert.equal(box.lines('jobs.log').length - 1, count);
  return perSecond(count, ms);
}

async function taskSpooler(box, count) {
  requireTool('tsp');
  const env = { TS_SOCKET: box.path('tsp.sock'), TS_MAXFINISHED: String(count) };
  const shell = (line) => outputOf(box.start('sh', ['-c', line], { env }));
  await shell(`tsp -S ${slots}`);
  const ms = await timeOf(() => shell(`for n in $(seq ${count}); do tsp -n true; done >/dev/null 2>&1; tsp -w`));
  await until(async () => (await shell('tsp')).match(/^\d+ +finished +\S+ +0 /gm)?.length === count);
  return perSecond(count, ms);
}

async function pueueRate(box, count) {
  const { pueue } = await startPueue(box);
  await pueue('parallel', String(slots));
  const startedAt = Date.now();
  await sample(count, () => pueue('add', 'true'));
  // `pueue wait` looks only now and then, so the time of the end comes from the records.
  const outcomes = await until(async () => {
    await sleep(200);
    const done = Object.values(JSON.parse(await pueue('status', '--json')).tasks).map(({ status }) => status.Done);
    return done.every(Boolean) && done;
  });
  assert.equal(outcomes.filter(({ result }) => result === 'Success').length, count);
  return perSecond(count, Math.max(...outcomes.map(({ end }) => Date.parse(end))) - startedAt);
}

export async function measure({ count, pueueCount, rounds }) {
  const { ours, ...peers } = await sideBySide(rounds, {
    ours: () => inBox((box) => taskfork(box, count)),
    'GNU parallel': () => inBox((box) => gnuParallel(box, count, { isTuned: false })),
    'GNU parallel, tuned': () => inBox((box) => gnuParallel(box, count, { isTuned: true })),
    'execa alone': () => inBox((box) => execaAlone(box, count)),
    pueue: () => inBox((box) => pueueRate(box, pueueCount)),
    'task-spooler': () => inBox((box) => taskSpooler(box, count)),
    xargs: () => inBox((box) => xargsRate(box, ['true'], { count, slots })),
  });
  return Object.entries(peers).map(([peer, theirs]) => {
    const target = peer.startsWith('GNU parallel') ? timesAsFast(2) : undefined;
    return { what: `Commands, ${slots} slots`, unit: '/s', ours, peer, theirs, target };
  });
}
