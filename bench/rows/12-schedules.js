import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../test/support/until.js';
import { inBox, outputOf } from '../lib/box.js';
import { median, timeOf, times } from '../lib/figures.js';
import { formatFigure } from '../lib/report.js';
import { under } from '../lib/targets.js';
import { cpuMs, managerPid } from '../lib/usage.js';

export const title = 'Schedules';
export const sizes = {
  full: { count: 1000, idleMs: 10_000, runs: 5 },
  quick: { count: 20, idleMs: 500, runs: 1 },
};
export const method = ({ count, idleMs, runs }) =>
  `A manager holds ${count} daily schedules that are hours away, and its processor time is read over ${idleMs} ms. In
  another home, one more is due every 2 s, and the clock runs from its time to its task's first line, in a new
  process. The median of ${runs} runs.`;

const PERIOD_MS = 2000;
const SETTLING_MS = 2000;

async function startSchedules(box, count, others) {
  const hour = (new Date().getUTCHours() + 12) % 24;
  const distant = (n) => ({ command: ['true'], cronExpression: `${n % 60} ${Math.floor(n / 60) % 60} ${hour} * * *` });
  const tasks = { ...Object.fromEntries(times(count, (n) => [`distant-${n}`, distant(n)])), ...others };
  box.write('taskfork.json', JSON.stringify({ timezone: 'UTC', tasks }));
  await outputOf(box.startCli(['schedule', 'start']));
  await sleep(SETTLING_MS);
}

async function idleCpu(box, count, idleMs) {
  await startSchedules(box, count);
  const pid = await managerPid(box);
  const before = cpuMs(pid);
  const ms = await timeOf(() => sleep(idleMs));
  const percent = (100 * (cpuMs(pid) - before)) / ms;
  const listed = await outputOf(box.startCli(['schedule', 'list', '--json']));
  assert.equal(JSON.parse(listed).length, count);
  return percent;
}

async function lateness(box, count, runs) {
  box.write(
    'due.js',
    `import { appendFileSync } from 'node:fs';
    export default () => appendFileSync('starts', Date.now() + '\\n');`,
  );
  const cronExpression = `*/${PERIOD_MS / 1000} * * * * *`;
  await startSchedules(box, count, { due: { handlerClass: './due.js', cronExpression } });
  box.write('starts');
  await until(() => box.lines('starts').length >= runs);
  // Counted from the first run, so that a skipped occurrence shows as lateness.
  const starts = box.lines('starts').map(Number);
  const firstDueAt = starts[0] - (starts[0] % PERIOD_MS);
  return median(starts.map((start, index) => start - firstDueAt - index * PERIOD_MS));
}

export async function measure({ count, idleMs, runs }) {
  const loaded = `${formatFigure(count)} schedules`;
  const cpu = await inBox((box) => idleCpu(box, count, idleMs));
  const late = await inBox((box) => lateness(box, count, runs));
  return [
    { what: `An idle manager's share of a core, ${loaded}`, unit: '%', ours: cpu, target: under(1, '%') },
    { what: `From a run's time to its first line, ${loaded}`, unit: 'ms', ours: late, target: under(250, 'ms') },
  ];
}
