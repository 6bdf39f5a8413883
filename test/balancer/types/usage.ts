// Compiled, never run. Each @ts-expect-error is a mistake that the types must catch.
import { Balancer } from '../../../src/balancer/balancer.ts';

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function typeOf<Actual>(value: Actual): { is<Expected>(proof: Same<Actual, Expected>): void };

// With no types stated, anything goes.
Balancer.task('loose', (task) => {
  task.driver('primary 100 backup', async (_driver, data) => data.to);
  task.driver('second', 90, async (driver) => driver.failure()).data({ region: 'eu' });
});
Balancer.task('loose', null, (task) => task.driver('a', (_driver, data) => data.to));
const { success, logs } = await Balancer.run('loose', { data: { to: '555-0100' } });
typeOf(success).is<boolean | undefined>(true);
logs?.[0]?.result.anything;

// The data's type is inferred from the task's data, and from a driver's own.
Balancer.task('inferred', { to: '' }, (task) => {
  task.driver('a', (_driver, data) => typeOf(data).is<{ to: string }>(true));
  task
    .driver('b')
    .data({ region: 'eu' })
    .work((driver, data) => {
      typeOf(data).is<{ region: string }>(true);
      typeOf(driver.getTaskData()).is<{ to: string }>(true);
    });
  task.driver('c', (_driver, data: { region: string }) => data.region).data({ region: 'eu' });
  // @ts-expect-error: the data has no such field.
  task.driver('d', (_driver, data) => data.cc);
});

const sms = Balancer.task<{ to: string }, string>('sms');
sms.driver('a', 5, 'backup', async (driver, data) => (data.to ? 'sent' : driver.failure()));
sms.driver<{ region: string }>('b', (_driver, data) => data.region).data({ region: 'eu' });
// @ts-expect-error: the result is a string.
sms.driver('c', async () => 5);
// @ts-expect-error: the data has no such field.
sms.run({ data: { too: '' } });
// @ts-expect-error: no such hook.
sms.hook('beforeRn', () => {});
sms.hook('afterDriverRun', (_task, entry, index) => {
  typeOf(entry.result).is<string | null>(true);
  typeOf(index).is<number>(true);
});

const outcome = await sms.run();
// @ts-expect-error: a stopped run has no logs.
outcome.logs.length;
if (outcome.success) typeOf(outcome.logs[0]?.result).is<string | null | undefined>(true);
if (outcome) typeOf(outcome.success).is<boolean>(true);
if (outcome !== false) typeOf(outcome.success).is<boolean>(true);

const replaced = await sms.afterRun((_task, result) => result.logs.length).run<number>();
if (replaced) typeOf(replaced).is<number>(true);
