import assert from 'node:assert/strict';
import { test } from 'node:test';
import { sandbox } from '../support/sandbox.js';

const JOB = `export class Job { static module = import.meta.url; handle() { return Task.isImporting; } }`;
const HANDLER = `export class Own extends FileHandler { static module = import.meta.url; }`;

async function expectOneFailure(box, message = /Task\.isImporting/) {
  const [{ id }] = await box.manager.listTasks();
  const { status, error } = await box.manager.waitForTask(id);
  assert.equal(status, 'failed');
  assert.match(error.message, message);
  assert.equal((await box.manager.getMetrics()).totalTasks, 1);
}

const unguarded = {
  'work that it submits at its top level': `${JOB} await Task.run(Job);`,
  'work that it does not wait for': `${JOB} Task.execute(Job);`,
  'a handler': `${HANDLER} await Task.run(new Own({ dir: 'tasks' }), () => {});`,
  'work that it submits from a timer': `${JOB} setTimeout(() => Task.run(Job), 20);`,
};
for (const [name, source] of Object.entries(unguarded)) {
  test(`a script that holds ${name}, with no guard, gives one clear failure`, async (t) => {
    const box = await sandbox(t);
    await box.script(source);
    await expectOneFailure(box);
  });
}

for (const [name, task] of Object.entries({ work: 'Job', handler: "new Own({ dir: 'tasks' }), () => {}" })) {
  test(`a script that exits while it is imported for its ${name} gives one clear failure`, async (t) => {
    const box = await sandbox(t);
    await box.script(`${JOB} ${HANDLER} if (!Task.isImporting) await Task.run(${task}); process.exit(0);`);
    await expectOneFailure(box, /called process\.exit\(\) while .*Task\.isImporting/);
  });
}

test('a guarded script runs once, and reading its task launches nothing', async (t) => {
  const box = await sandbox(t);
  const id = await box.script(`
    import { appendFileSync } from 'node:fs';
    ${JOB} ${HANDLER}
    appendFileSync('loads', Task.isImporting + '\\n');
    if (!Task.isImporting) {
      const id = await Task.run(new Own({ dir: 'tasks' }), Job);
      await Task.wait(id);
      await Task.attach(id);
      console.log(id);
    }`);
  assert.deepEqual(box.lines('loads'), ['false', 'true']);
  assert.equal(
    await box.script(`console.log(await (await Task.attach('${id}')).get('result'), Task.isImporting)`),
    'false false',
  );
  assert.deepEqual(box.lines('loads'), ['false', 'true', 'true']);
  assert.equal((await box.manager.getMetrics()).totalTasks, 1);
});

test('work in the launching script can submit more tasks', async (t) => {
  const box = await sandbox(t);
  const printed = await box.script(`
    export async function count(_handler, { n }) {
      return n === 0 ? 0 : 1 + (await Task.wait(await Task.execute(count, { n: n - 1 }))).result;
    }
    count.module = import.meta.url;
    if (!Task.isImporting) console.log((await Task.wait(await Task.run(count, { n: 2 }))).result);`);
  assert.equal(printed, '2');
});
