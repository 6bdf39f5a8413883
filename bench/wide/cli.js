import assert from 'node:assert/strict';
import { callIn, inBox, outputOf } from '../lib/box.js';
import { timeOf, times } from '../lib/figures.js';
import { benchFile } from '../lib/tools.js';

const cli = (box, ...args) => outputOf(box.startCli(args));
const lineCount = (text) => text.trim().split('\n').length;

/** `prepare` fills the home and gives the command's arguments. `didWork` judges its output, or the home. */
function cliCase(name, unit, sizes, prepare, didWork) {
  const measure = (size) =>
    inBox(async (box) => {
      const args = await prepare(box, size);
      let output;
      const ms = await timeOf(async () => {
        output = await cli(box, ...args);
      });
      assert(await didWork({ output, size, metrics: await box.manager.getMetrics() }), `${name} did not do its work.`);
      return ms;
    });
  return { name: `CLI: ${name}`, unit, sizes, measure };
}

function addFrom(box, count, ...flags) {
  const line = `${JSON.stringify({ module: benchFile('work/empty.js') })}\n`;
  return ['add', '--from', box.write('tasks.jsonl', line.repeat(count)), ...flags];
}

const afterAdding = (flags, args) => async (box, count) => {
  await cli(box, ...addFrom(box, count, ...flags));
  return args;
};

const afterRunning = (args) => async (box, count) => {
  await callIn(box, 'sides/taskfork.js#drain', { count, slots: 2 });
  return args;
};

const afterLogging =
  (command, ...flags) =>
  async (box, megabytes) => [
    command,
    await callIn(box, 'sides/history.js#writeLog', { bytes: megabytes * 1e6 }),
    ...flags,
  ];

const withSchedules = (args) => (box, count) => {
  const task = (n) => `  task-${n}:\n    command: ['true']\n    cronExpression: '${n % 60} 4 29 2 *'\n`;
  box.write('taskfork.yaml', `tasks:\n${times(count, task).join('')}`);
  return args;
};

const TASKS = [1000, 20_000];
const LATER = ['--delay', '1d'];
const hasLineForEach = ({ output, size }) => lineCount(output) >= size;
const allAre =
  (status) =>
  ({ metrics, size }) =>
    metrics.current[status] === size;

export const cliCases = [
  cliCase('add --from', 'tasks', TASKS, (box, count) => addFrom(box, count, ...LATER), allAre('pending')),
  cliCase('wait --all, while they run', 'tasks', TASKS, afterAdding([], ['wait', '--all']), allAre('completed')),
  cliCase('list, all of them', 'tasks', [100, 10_000], afterRunning(['list', '--limit', '10000']), hasLineForEach),
  cliCase('cancel --all', 'tasks', TASKS, afterAdding(LATER, ['cancel', '--all']), allAre('cancelled')),
  cliCase('clean', 'tasks', TASKS, afterRunning(['clean']), ({ metrics }) => metrics.current.completed === 0),
  cliCase('logs', 'MB', [1, 100], afterLogging('logs'), ({ output, size }) => output.length === size * 1e6),
  cliCase('logs -n 10', 'MB', [1, 100], afterLogging('logs', '-n', '10'), ({ output }) => lineCount(output) === 10),
  cliCase('status, with a log', 'MB', [1, 100], afterLogging('status'), ({ output }) => output.includes('completed')),
  cliCase('schedule list', 'schedules', [50, 1000], withSchedules(['schedule', 'list']), hasLineForEach),
];
