import { InvalidInputError } from '../common/errors.ts';
import { BINDING } from '../handler/binding.ts';
import { type Handler, isHandler } from '../handler/handler.ts';
import { loadExport } from '../work/load.ts';
import type { HandlerRef } from '../work/reference.ts';

export function isCustom(ref: HandlerRef | undefined): boolean {
  return typeof ref?.class === 'object';
}

/** A task's handler, not yet opened. */
export async function rebuildHandler(ref: HandlerRef, taskId: string): Promise<Handler> {
  const handlerClass =
    typeof ref.class === 'string'
      ? (await import('./built-in.ts')).BUILT_IN_HANDLERS[ref.class]
      : await loadExport(ref.class);
  const handler = new handlerClass({ ...JSON.parse(ref.options), taskId });
  if (!isHandler(handler)) throw new InvalidInputError(`The class ${handlerClass.name} must extend Handler.`);
  // The constructor may not have passed the id on.
  handler[BINDING].taskId = taskId;
  return handler;
}

/** Opens a task's handler, uses it and closes it. */
export async function withHandler(ref: HandlerRef, taskId: string, use: (handler: Handler) => unknown): Promise<void> {
  const handler = await rebuildHandler(ref, taskId);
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
