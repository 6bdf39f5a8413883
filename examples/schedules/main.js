// One pass over taskfork.yaml, as `taskfork schedule run` makes in this folder.
import { Scheduler } from 'taskfork';

const scheduler = new Scheduler(new URL('./taskfork.yaml', import.meta.url));

const { runs } = await scheduler.run();
for (const { identifier, status, result } of runs) console.log(`${identifier} ${status}: ${JSON.stringify(result)}`);

for (const { identifier, nextRun } of await scheduler.list()) {
  console.log(`${identifier} is next due ${nextRun === null ? 'never' : new Date(nextRun).toLocaleString()}`);
}
