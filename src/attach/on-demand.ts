import type { TaskHandler } from '../handler/handler.ts';
import { intercept, wrapMethods } from './adapt.ts';

const CLOSE_AFTER_MS = 300;
const STORAGE_METHODS = [
  'writeLog',
  'readLog',
  'set',
  'setValues',
  'get',
  'remove',
  'setPercent',
  'getPercent',
] as const;

/** Opens the handler now and whenever it is used, and closes it between uses, so that it never holds a script open. */
export async function openOnDemand(handler: TaskHandler): Promise<TaskHandler> {
  let opened: Promise<unknown> | undefined;
  let closed: Promise<unknown> = Promise.resolve();
  let users = 0;
  let idleTimer: NodeJS.Timeout | undefined;

  const close = async (): Promise<void> => {
    clearTimeout(idleTimer);
    if (opened) closed = opened.then(() => handler.close()).catch(() => undefined);
    opened = undefined;
    await closed;
  };
  const acquire = async (): Promise<void> => {
    clearTimeout(idleTimer);
    users++;
    opened ??= closed.then(() => handler.open());
    await opened.catch((error) => {
      opened = undefined;
      throw error;
    });
  };
  const release = (): void => {
    if (--users === 0) idleTimer = setTimeout(close, CLOSE_AFTER_MS).unref();
  };
  const whileOpen = (call: () => unknown): Promise<unknown> => acquire().then(call).finally(release);

  await whileOpen(() => undefined);
  return intercept(handler, {
    ...wrapMethods(handler, STORAGE_METHODS, whileOpen),
    open: () => whileOpen(() => undefined),
    close,
    async *tail(...args): AsyncGenerator<string, void, void> {
      try {
        await acquire();
        yield* handler.tail(...args);
      } finally {
        release();
      }
    },
  });
}
