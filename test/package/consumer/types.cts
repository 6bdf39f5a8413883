// Only type-checked: what a CommonJS project sees, under the `module` setting that cannot require an ES module.
import { Task, type TaskHandler } from 'taskfork';
import { serve } from 'taskfork/server';
import { runInline } from 'taskfork/testing';

const double = (_handler: TaskHandler, { n }: { n: number }): number => 2 * n;

export async function main(): Promise<void> {
  (await Task.wait(await Task.execute(double, { n: 21 }))).result satisfies number | null;
  (await runInline(double, { n: 21 })).result satisfies number | null;
  await (await serve({ listen: '127.0.0.1:0' })).close();
  // @ts-expect-error: n is a number.
  await Task.execute(double, { n: '21' });
}
