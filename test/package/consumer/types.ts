// Only type-checked: what a strict TypeScript project sees of the installed package.
import {
  FileHandler,
  type StatusRecord,
  Task,
  type TaskHandler,
  type TaskId,
  type TaskManager,
  type Work,
} from 'taskfork';
import { serve } from 'taskfork/server';
import { runInline } from 'taskfork/testing';

type IsExactly<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;

export class Resize {
  static module = import.meta.url;

  async handle({ width }: { width: number }, handler: TaskHandler): Promise<{ pixels: number }> {
    await handler.setPercent(50);
    return { pixels: width * width };
  }
}

const resized = await Task.wait(await Task.execute(Resize, { width: 3 }));
true satisfies IsExactly<typeof resized.result, { pixels: number } | null>;

const counting = new Task(new FileHandler({ dir: 'tasks' }), async (_handler, { word }) => word.length, {
  word: 'four',
});
const counted = await Task.wait(await counting.run());
true satisfies IsExactly<typeof counted.result, number | null>;

type Tree = number | Tree[];
interface Report {
  times: Date[];
  last?: { at: Date | null; link: URL };
  tree: Tree;
  extra: unknown;
}
type Arrived = { times: string[]; last?: { at: string | null; link: string }; tree: Tree; extra: unknown };
declare const report: () => Report;
const reported = await Task.wait(await Task.execute(report));
true satisfies IsExactly<typeof reported.result, Arrived | null>;
const inline = await runInline(report);
true satisfies IsExactly<typeof inline.result, Arrived | null>;

(await Task.list({ status: 'failed' })) satisfies StatusRecord[];
await runInline(Resize, { width: 3 });
await (await serve({ listen: '127.0.0.1:0' })).close();

// @ts-expect-error: the width is a number.
await Task.execute(Resize, { width: '3' });
// @ts-expect-error: the width is missing.
await Task.run(Resize, { height: 3 });
// @ts-expect-error: a group checks params too.
Task.group().add(Resize, { width: '3' });
// @ts-expect-error: there is no such option.
await Task.execute(Resize, { width: 3 }, { priorty: 1 });

// Params are required exactly where the work could not take the `{}` that it gets without them.
declare const manager: TaskManager;
declare const files: FileHandler;
const resize = (_handler: TaskHandler, { width }: { width: number }): number => width;
// @ts-expect-error: no params.
new Task(Resize);
// @ts-expect-error: no params.
new Task(files, resize);
// @ts-expect-error: no params.
await Task.run(resize);
// @ts-expect-error: no params.
await Task.run(files, Resize);
// @ts-expect-error: no params.
await Task.execute(Resize);
// @ts-expect-error: no params.
await Task.execute(Resize, undefined, { priority: 1 });
// @ts-expect-error: the width is missing.
await Task.execute(Resize, {});
// @ts-expect-error: no params.
await Task.later(Resize);
// @ts-expect-error: no params.
await Task.withRetry(Resize);
// @ts-expect-error: no params.
Task.group().add(Resize);
// @ts-expect-error: no params.
await manager.run(Resize);
// @ts-expect-error: no params.
await manager.enqueue(Resize);
// @ts-expect-error: no params.
await manager.enqueueDelayed(Resize);
// @ts-expect-error: no params.
await manager.enqueueWithRetry(Resize);
// @ts-expect-error: no params.
await runInline(Resize);

declare const untyped: Work;
declare const maybe: { width: number } | undefined;
const thumbnail = (_handler: TaskHandler, { width = 64 }: { width?: number }): number => width;
await Task.execute(thumbnail);
await Task.later(thumbnail, undefined, 500, { name: 'small' });
await Task.execute(untyped);
await Task.execute(
  class {
    handle() {}
  },
);
await Task.execute(
  class {
    handle(_params: { width?: number }, _handler: FileHandler) {}
  },
  undefined,
  { priority: 1 },
);
await Task.execute('./job.ts');
await Task.execute('./job.ts', maybe, Task.PRIORITY_HIGH);
await Task.run(Task.shell('true'), undefined, { timeout: 500 });
await Task.run(files, (handler) => handler.writeLog('no params'));
await Task.withRetry((_handler, { word }) => word.length, { word: 'four' }, { attempts: 2 });
await new Task((_handler, params) => params.anything).run();
Task.group().add(Resize, { width: 3 }, Task.PRIORITY_LOW).add(report);

export const submit = <Params, Result>(work: Work<Params, Result>, params: Params): Promise<TaskId<Result>> =>
  Task.execute(work, params, { priority: 1 });
