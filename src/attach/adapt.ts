// Gives a custom handler the manners that callers can count on with a built-in one.
import type { Untyped } from '../common/types.ts';
import type { Handler, TaskHandler } from '../handler/handler.ts';
import { byteLogOf, DEFAULT_READ_BYTES, type LogChunk, readLogText } from '../handler/read-log.ts';
import { PlainLog } from './plain-log.ts';

/** Makes `readLog` give a chunk, where the handler's own returns a plain string or Buffer. */
export function withLogChunks(handler: Handler): TaskHandler {
  if (byteLogOf(handler, 'readLog')) return handler as TaskHandler;
  const read = handler.readLog.bind(handler);
  const plainLog = new PlainLog(read);
  let givesPlainText = false;

  handler.readLog = async (offset = 0, maxBytes = DEFAULT_READ_BYTES): Promise<LogChunk> => {
    if (!givesPlainText) {
      const piece = await read(offset, maxBytes);
      if (typeof piece === 'object' && piece !== null && 'text' in piece) return piece;
      givesPlainText = true;
    }
    return readLogText(handler, plainLog.read.bind(plainLog), offset, maxBytes);
  };
  return handler as TaskHandler;
}

/** For each method, what runs in its place. `call` runs the handler's own, with the caller's arguments. */
export type Interceptors<State> = {
  [Name in keyof TaskHandler]?: (state: State, call: () => Untyped, args: unknown[]) => unknown;
};

/**
 * The handler with some methods intercepted. The handler's own code still calls its own methods, so an interceptor can
 * make callers wait their turn without the handler waiting for itself.
 */
export function intercept<State>(handler: TaskHandler, interceptors: Interceptors<State>, state: State): TaskHandler {
  return new Proxy(handler, {
    get(target, key): unknown {
      const value = Reflect.get(target, key);
      if (typeof value !== 'function' || key === 'constructor') return value;
      const interceptor = Object.hasOwn(interceptors, key) && interceptors[key as keyof TaskHandler];
      if (!interceptor) return value.bind(target);
      return (...args: unknown[]) => interceptor(state, () => value.apply(target, args), args);
    },
  });
}
