import assert from 'node:assert/strict';
import { callIn, inBox, outputOf } from '../lib/box.js';
import { sideBySide, unlessToolIsMissing } from '../lib/compare.js';
import { startPm2, startPueue } from '../lib/daemons.js';
import { now, sample } from '../lib/figures.js';
import { timesAsFast } from '../lib/targets.js';
import { MissingTool, PEER_VERSIONS } from '../lib/tools.js';

export const title = 'The command line';
export const sizes = {
  full: { count: 1000, pueueCount: 200, rounds: 15 },
  quick: { count: 10, pueueCount: 3, rounds: 1 },
};
export const method = ({ count, pueueCount, rounds }) =>
  `Each command from its fork to its exit, with its daemon or manager up. taskfork holds ${count} finished tasks, pueue
  ${pueueCount} stashed ones, and pm2 one stopped script. The task of each \`add\` ends before the next command starts.
  Medians of ${rounds}.`;

/** Times a command that resolves to its output, which must hold the text. */
async function timeCommand(run, expected) {
  const startedAt = now();
  const output = await run();
  const ms = now() - startedAt;
  assert(output.includes(expected), `"${expected}" is not in:\n${output}`);
  return ms;
}

async function taskforkSides(box, count) {
  await callIn(box, 'sides/taskfork.js#drain', { count, slots: 2 });
  const [{ id }] = await box.manager.listTasks({ limit: 1 });
  const cli = (...args) => outputOf(box.startCli(args));
  return {
    status: () => timeCommand(() => cli('status', id), id),
    list: () => timeCommand(() => cli('list'), 'completed'),
    async add() {
      const startedAt = now();
      const output = await cli('add', '--', 'true');
      const ms = now() - startedAt;
      assert.equal((await box.manager.waitForTask(output.trim())).status, 'completed');
      return ms;
    },
  };
}

async function pm2Side(box) {
  const pm2 = await startPm2(box);
  await pm2('start', box.write('listed.js'), '--no-autorestart');
  return () => timeCommand(() => pm2('jlist'), 'listed');
}

async function pueueSide(box, count) {
  const { pueue } = await startPueue(box);
  await sample(count, () => pueue('add', '--stashed', 'true'));
  return () => timeCommand(() => pueue('status'), 'Stashed');
}

export function measure({ count, pueueCount, rounds }) {
  return inBox(async (box) => {
    const pueue = await unlessToolIsMissing(() => pueueSide(box, pueueCount));
    const pm2 = await pm2Side(box);
    const ours = await taskforkSides(box, count);
    const ms = await sideBySide(rounds, { ...ours, pm2, pueue: pueue instanceof MissingTool ? () => pueue : pueue });

    const lineOf = (name) => ({ what: `taskfork ${name}`, unit: 'ms', ours: ms[name] });
    const besidePm2 = { peer: `pm2 ${PEER_VERSIONS.pm2} jlist`, theirs: ms.pm2, target: timesAsFast(2) };
    return [
      ...Object.keys(ours).map((name) => ({ ...lineOf(name), ...besidePm2 })),
      { ...lineOf('list'), peer: 'pueue status', theirs: ms.pueue },
    ];
  });
}
