import { until } from '../../test/support/until.js';
import { inBox, outputOf } from '../lib/box.js';
import { sideBySide } from '../lib/compare.js';
import { startPm2 } from '../lib/daemons.js';
import { now } from '../lib/figures.js';
import { timesAsFast, within } from '../lib/targets.js';
import { PEER_VERSIONS } from '../lib/tools.js';

export const title = 'From starting a script to the first line of its task';
export const sizes = { full: { rounds: 11 }, quick: { rounds: 1 } };
export const method = ({ rounds }) =>
  `The clock runs from the fork of the script, or of \`pm2 start\`, to the task's first line. No manager is running, and
  pm2's daemon is. A new home has yet to be made, and a used one has run one task. The limit is an ES module that forks
  another. Medians of ${rounds}.`;

const IMPORT = "import { writeFileSync } from 'node:fs';";
const FIRST_LINE = "const at = process.hrtime.bigint(); writeFileSync('started', String(at));";

async function timeToFirstLine(box, start) {
  box.write('started');
  const startedAt = now();
  await start();
  return Number(await until(() => box.read('started'))) / 1e6 - startedAt;
}

const runScript = (box, options) => outputOf(box.start(process.execPath, ['script.js'], options));

async function taskfork(box, { isUsed }) {
  box.write('task.js', `${IMPORT} export default () => { ${FIRST_LINE} };`);
  box.write('script.js', "import { Task } from 'taskfork'; await Task.run('./task.js');");
  if (isUsed) {
    await runScript(box, { env: { TASKFORK_IDLE_MS: '0' } });
    await until(() => box.read('started') && box.processes().length === 0);
  }
  return timeToFirstLine(box, () => runScript(box));
}

async function pm2(box) {
  box.write('task.js', `${IMPORT} ${FIRST_LINE}`);
  const run = await startPm2(box);
  return timeToFirstLine(box, () => run('start', 'task.js', '--no-autorestart'));
}

function twoNodeStarts(box) {
  box.write('task.js', `${IMPORT} ${FIRST_LINE}`);
  box.write(
    'script.js',
    `import { spawn } from 'node:child_process';
    spawn(process.execPath, ['task.js'], { detached: true, stdio: 'ignore' }).unref();`,
  );
  return timeToFirstLine(box, () => runScript(box));
}

export async function measure({ rounds }) {
  const ms = await sideBySide(rounds, {
    used: () => inBox((box) => taskfork(box, { isUsed: true })),
    new: () => inBox((box) => taskfork(box, { isUsed: false })),
    pm2: () => inBox(pm2),
    limit: () => inBox(twoNodeStarts),
  });
  return ['used', 'new'].flatMap((home) => {
    const line = { what: `Script to task's first line, ${home} home`, unit: 'ms', ours: ms[home] };
    return [
      { ...line, peer: `pm2 ${PEER_VERSIONS.pm2} start`, theirs: ms.pm2, target: timesAsFast(2) },
      { ...line, peer: 'two Node starts', theirs: ms.limit, target: within(1.75) },
    ];
  });
}
