// Gives a custom handler the manners that callers can count on with a built-in one.
import type { Untyped } from '../common/types.ts';
import type { Handler, TaskHandler } from '../handler/handler.ts';
import { byteLogOf, DEFAULT_READ_BYTES, type LogChunk, readLogText } from '../handler/read-log.ts';

const FAR_PAST_THE_END = 2 ** 40;

/** Makes `readLog` give a chunk, where the handler's own returns a plain string or Buffer. */
export function withLogChunks(handler: Handler): TaskHandler {
  if (byteLogOf(handler, 'readLog')) return handler as TaskHandler;
  const read = handler.readLog.bind(handler);
  const readPlain = async (offset: number, maxBytes: number): Promise<Buffer> =>
    Buffer.from(((await read(offset, maxBytes)) as string | undefined) ?? '');
  let givesPlainText = false;
  let ignoresOffset: boolean | undefined;

  // One that always gives the whole log would make `tail` repeat it for ever. It answers past any end, too.
  const readBytes = async (offset: number, maxBytes: number): Promise<Buffer> => {
    const bytes = await readPlain(offset, maxBytes);
    if (offset === 0 || bytes.length === 0) return bytes;
    ignoresOffset ??= await readPlain(offset + FAR_PAST_THE_END, maxBytes).then(
      ({ length }) => length > 0,
      () => false,
    );
    return ignoresOffset ? bytes.subarray(offset) : bytes;
  };

  handler.readLog = async (offset = 0, maxBytes = DEFAULT_READ_BYTES): Promise<LogChunk> => {
    if (!givesPlainText) {
      const piece = await read(offset, maxBytes);
      if (typeof piece === 'object' && piece !== null && 'text' in piece) return piece;
      givesPlainText = true;
    }
    return readLogText(handler, readBytes, offset, maxBytes);
  };
  return handler as TaskHandler;
}

/**
 * The handler with some methods replaced. The handler's own code still calls its own methods, so a replacement can
 * make callers wait their turn without the handler waiting for itself.
 */
export function intercept(handler: TaskHandler, replacements: Partial<TaskHandler>): TaskHandler {
  return new Proxy(handler, {
    get(target, key): unknown {
      if (Object.hasOwn(replacements, key)) return replacements[key as keyof TaskHandler];
      const value = Reflect.get(target, key);
      return typeof value === 'function' && key !== 'constructor' ? value.bind(target) : value;
    },
  });
}

/** Replacements that run each of the named methods through `around`. */
export function wrapMethods(
  handler: TaskHandler,
  names: readonly (keyof TaskHandler)[],
  around: (call: () => unknown) => unknown,
): Partial<TaskHandler> {
  const wrappers: Untyped = {};
  for (const name of names) wrappers[name] = (...args: unknown[]) => around(() => (handler as Untyped)[name](...args));
  return wrappers;
}
