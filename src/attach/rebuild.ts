// A handler reaches other processes as its class and its options.
import { FileHandler } from '../../handlers/file.ts';
import { JsonHandler } from '../../handlers/json.ts';
import { MongoHandler } from '../../handlers/mongo.ts';
import { InvalidInputError, messageOf } from '../common/errors.ts';
import { refuse } from '../common/expect.ts';
import { encodeJson } from '../common/json.ts';
import type { Untyped } from '../common/types.ts';
import { BINDING } from '../handler/binding.ts';
import { type Handler, isHandler } from '../handler/handler.ts';
import type { Home } from '../home/home.ts';
import { describeExport } from '../work/describe.ts';
import { loadExport } from '../work/load.ts';
import type { HandlerRef } from '../work/reference.ts';

const BUILT_IN = { file: FileHandler, json: JsonHandler, mongo: MongoHandler };

export function describeHandler(handler: unknown): HandlerRef {
  if (!isHandler(handler)) refuse('The handler', 'an instance of a Handler class', handler);
  const handlerClass: Untyped = handler.constructor;
  const isBuiltIn = Object.hasOwn(handlerClass, 'builtIn');
  if (!isBuiltIn && handlerClass.module === undefined) {
    throw new InvalidInputError(
      `Other processes can't load the handler class ${handlerClass.name}. Export it, and give it: static module = import.meta.url`,
    );
  }
  return { class: isBuiltIn ? handlerClass.builtIn : describeExport(handlerClass), options: encodeOptions(handler) };
}

function encodeOptions(handler: Handler): string {
  try {
    return encodeJson({ ...handler[BINDING].options, taskId: undefined }, 'The handler’s options');
  } catch (error) {
    throw new InvalidInputError(`${messageOf(error)} For a connection, pass its settings and connect in open().`);
  }
}

export function isCustom(ref: HandlerRef | undefined): boolean {
  return typeof ref?.class === 'object';
}

/** A task's handler, not yet opened. */
export async function rebuildHandler(home: Home, ref: HandlerRef, taskId: string): Promise<Handler> {
  const handlerClass = typeof ref.class === 'string' ? BUILT_IN[ref.class] : await loadExport(ref.class, home.cacheDir);
  const handler = new handlerClass({ ...JSON.parse(ref.options), taskId });
  if (!isHandler(handler)) throw new InvalidInputError(`The class ${handlerClass.name} must extend Handler.`);
  // The constructor may not have passed the id on.
  handler[BINDING].taskId = taskId;
  return handler;
}

/** Opens a task's handler, uses it and closes it. */
export async function withHandler(
  home: Home,
  ref: HandlerRef,
  taskId: string,
  use: (handler: Handler) => unknown,
): Promise<void> {
  const handler = await rebuildHandler(home, ref, taskId);
  await handler.open();
  try {
    await use(handler);
  } finally {
    await handler.close();
  }
}

const BUILT_IN_HANDLERS_AT_ONCE = 1000;

/** Built-in handlers merge overlapping writes, so they go together. A custom one may not even survive them. */
export async function forEachWithHandler<Item extends { handler?: HandlerRef }>(
  items: Item[],
  visit: (item: Item, index: number) => unknown,
): Promise<void> {
  const atOnce = items.some(({ handler }) => isCustom(handler)) ? 1 : BUILT_IN_HANDLERS_AT_ONCE;
  for (let start = 0; start < items.length; start += atOnce) {
    await Promise.all(items.slice(start, start + atOnce).map((item, offset) => visit(item, start + offset)));
  }
}
