// Only type-checked: what a strict TypeScript project sees of the installed package.
import { FileHandler, type StatusRecord, Task, type TaskHandler } from 'taskfork';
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
