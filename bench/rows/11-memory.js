import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../test/support/until.js';
import { callIn, inBox, outputOf } from '../lib/box.js';
import { sideBySide } from '../lib/compare.js';
import { startPm2, startPueue } from '../lib/daemons.js';
import { formatFigure } from '../lib/report.js';
import { none, under, within } from '../lib/targets.js';
import { PEER_VERSIONS } from '../lib/tools.js';
import { managerPid, residentMb } from '../lib/usage.js';

export const title = 'Memory';
export const sizes = { full: { count: 200_000, commands: 50 }, quick: { count: 1000, commands: 3 } };
export const method = ({ count, commands }) =>
  `Resident sizes, from one run. The manager's is read four times a second while ${count} empty tasks run, and it counts as
  flat if its peak in their second half is within 10% of that in their first. The daemons of pm2 and pueue are read when
  idle, after one job. The figure for ${commands} running \`sleep\`s is all of taskfork's processes, less a manager that
  has only a delayed task, and without the \`sleep\`s themselves. Processes are counted 15 s after the last task.`;

const IDLE_PATIENCE_MS = 15_000;

async function managerUnderLoad(box, count) {
  const peaks = [0, 0];
  const read = async (pid) => {
    const { completedTasks } = await box.manager.getMetrics();
    const half = completedTasks < count / 2 ? 0 : 1;
    peaks[half] = Math.max(peaks[half], residentMb(pid));
    return completedTasks === count;
  };
  const watch = async () => {
    const pid = await managerPid(box);
    await until(async () => (await read(pid)) || sleep(240), 300_000);
  };
  await Promise.all([watch(), callIn(box, 'sides/taskfork.js#drain', { count, slots: 2 })]);
  await until(() => box.processes().length === 0, IDLE_PATIENCE_MS).catch(() => {});
  return { peaks, processesLeft: box.processes().length };
}

async function addedByCommands(box, count) {
  const submit = (source) => outputOf(box.startScript(source));
  const total = async () => {
    await sleep(1000);
    return box.processes('taskfork:').reduce((sum, { pid }) => sum + residentMb(pid), 0);
  };
  await submit(`await TaskManager.getInstance().setConcurrency(${count});
    await Task.later(Task.command(['true']), undefined, 3_600_000);`);
  await managerPid(box);
  const before = await total();
  await submit(`await Task.batch(Array(${count}).fill(Task.command(['sleep', '3600']))).dispatch();`);
  await until(() => box.processes('sleep 3600').length === count);
  return (await total()) - before;
}

async function pm2Daemon(box) {
  const pm2 = await startPm2(box);
  await pm2('start', box.write('job.js'), '--no-autorestart');
  await sleep(1000);
  return residentMb(box.read('pm2/pm2.pid').trim());
}

async function pueueDaemon(box) {
  const { pid, pueue } = await startPueue(box);
  await pueue('add', 'true');
  await sleep(1000);
  return residentMb(pid);
}

export async function measure({ count, commands }) {
  const { peaks, processesLeft } = await inBox((box) => managerUnderLoad(box, count));
  const mb = await sideBySide(1, {
    added: () => inBox((box) => addedByCommands(box, commands)),
    pm2: () => inBox(pm2Daemon),
    pueue: () => inBox(pueueDaemon),
  });
  const manager = { what: "The manager's peak", unit: 'MB', ours: Math.max(...peaks), target: under(70, 'MB') };
  const growth = { what: `Its peak in the second half of ${formatFigure(count)} tasks`, unit: 'MB', ours: peaks[1] };
  return [
    { what: 'Processes left when idle', ours: processesLeft, target: none },
    { ...manager, peer: `pm2 ${PEER_VERSIONS.pm2}'s daemon`, theirs: mb.pm2 },
    { ...manager, peer: "pueue's daemon", theirs: mb.pueue },
    { ...growth, peer: 'in the first half', theirs: peaks[0], target: within(1.1) },
    { what: `Added by ${commands} running commands`, unit: 'MB', ours: mb.added, target: under(100, 'MB') },
  ];
}
