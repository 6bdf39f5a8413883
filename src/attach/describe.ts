// A handler reaches other processes as its class and its options.
import { InvalidInputError, messageOf } from '../common/errors.ts';
import { refuse } from '../common/expect.ts';
import { encodeJson } from '../common/json.ts';
import type { Untyped } from '../common/types.ts';
import { BINDING } from '../handler/binding.ts';
import { type Handler, isHandler } from '../handler/handler.ts';
import { describeExport } from '../work/describe.ts';
import { rememberExport } from '../work/load.ts';
import type { HandlerRef } from '../work/reference.ts';

export function describeHandler(handler: unknown): HandlerRef {
  if (!isHandler(handler)) refuse('The handler', 'an instance of a Handler class', handler);
  const handlerClass: Untyped = handler.constructor;
  if (Object.hasOwn(handlerClass, 'builtIn')) return { class: handlerClass.builtIn, options: encodeOptions(handler) };
  if (handlerClass.module === undefined) {
    throw new InvalidInputError(
      `Other processes can't load the handler class ${handlerClass.name}. Export it, and give it: static module = import.meta.url`,
    );
  }
  const ref = describeExport(handlerClass);
  const options = encodeOptions(handler);
  rememberExport(ref, handlerClass);
  return { class: ref, options };
}

function encodeOptions(handler: Handler): string {
  try {
    return encodeJson({ ...handler[BINDING].options, taskId: undefined }, 'The handler’s options');
  } catch (error) {
    throw new InvalidInputError(`${messageOf(error)} For a connection, pass its settings and connect in open().`);
  }
}
