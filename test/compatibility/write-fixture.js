// Writes the fixture for the current format: `node test/compatibility/write-fixture.js FOLDER`.
// Run it once for each released format, with an empty environment, because the home keeps its submitter's.
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Scheduler, Task, TaskBatch, TaskManager } from 'taskfork';
import { snapshot } from './snapshot.js';

const folder = resolve(process.argv[2]);
const manager = new TaskManager({ home: join(folder, 'home') });
process.chdir('/');

const work = async (handler, { fails }) => {
  await handler.writeLog('a line with an emoji 🙂');
  await handler.setValues({ rows: 3, 'a.b': [null], '': 'empty key' });
  await handler.setPercent(40);
  if (fails) throw new Error('it failed', { cause: new Error('the cause') });
  return { text: 'large '.repeat(200) };
};
const batch = new TaskBatch(
  [
    { work, name: 'completed', params: { text: 'large '.repeat(200) }, group: 'reports' },
    { work, name: 'failed', params: { fails: true }, retry: { attempts: 2, delay: 0 } },
    { work: Task.shell('echo "$GREETING"; exit 3'), name: 'exited', env: { GREETING: 'hello' } },
  ],
  { manager },
);
await batch.wait();
await manager.cancelTask(await manager.enqueue(Task.shell('true'), {}, { name: 'cancelled', delay: 60_000 }));

await manager.setConcurrency(3, 'held');
await manager.pause('held');
const first = await manager.enqueue(Task.command(['echo', 'first']), {}, { name: 'first', group: 'held', lock: 'db' });
await manager.enqueue(Task.shell('echo second'), {}, { name: 'second', after: [first], unique: 'once' });

const tasks = { yearly: { shell: 'true', cronExpression: '0 0 1 1 *' } };
await new Scheduler({ name: 'shop', timezone: 'UTC', tasks }, { manager }).runSingle('yearly');

writeFileSync(join(folder, 'expected.json'), `${JSON.stringify(await snapshot(manager), null, 2)}\n`);
await manager.close();
