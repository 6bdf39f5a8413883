import { newId } from '../common/ids.ts';
import type { Awaitable } from '../common/types.ts';
import type { Handler } from '../handler/handler.ts';
import type { Checks } from './check.ts';
import { logChecks } from './log-checks.ts';
import { valueChecks } from './value-checks.ts';

/** Builds a handler for that task. All the handlers that it builds must use the same store. */
export type HandlerFactory = (taskId: string) => Awaitable<Handler>;

export interface ConformanceTest {
  name: string;
  /** Rejects if the handler fails the test. */
  run(): Promise<void>;
}

/** The tests that every handler must pass, for any test runner: `for (const { name, run } of …) test(name, run)`. */
export function conformanceTests(createHandler: HandlerFactory): ConformanceTest[] {
  return Object.entries({ ...logChecks, ...valueChecks }).map(([name, check]) => ({
    name,
    run: () => runCheck(check, createHandler),
  }));
}

async function runCheck(check: Checks[string], createHandler: HandlerFactory): Promise<void> {
  const opened: Handler[] = [];
  const open = async (taskId: string): Promise<Handler> => {
    const handler = await createHandler(taskId);
    await handler.open();
    opened.push(handler);
    return handler;
  };

  try {
    const taskId = newId();
    await check({ handler: await open(taskId), sameTask: () => open(taskId), otherTask: () => open(newId()) });
  } finally {
    // `remove` has a check of its own, and its failure here would hide the one that matters.
    await Promise.allSettled(opened.map(async (handler) => handler.remove()));
    for (const handler of opened) await handler.close();
  }
}
