// A handler reaches other processes as its class and its options.
import { isDeepStrictEqual } from 'node:util';
import { InvalidInputError, messageOf } from '../common/errors.ts';
import { refuse } from '../common/expect.ts';
import { encodeJson } from '../common/json.ts';
import type { Untyped } from '../common/types.ts';
import { BINDING } from '../handler/binding.ts';
import { type Handler, isHandler } from '../handler/handler.ts';
import { describeExport } from '../work/describe.ts';
import { rememberExport } from '../work/load.ts';
import type { HandlerRef } from '../work/reference.ts';

/** For each class, the last options that its constructor was seen to keep. */
const keptOptions = new WeakMap<object, string>();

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
  if (keptOptions.get(handlerClass) !== options) {
    checkRebuild(handlerClass, options, handler[BINDING].taskId);
    keptOptions.set(handlerClass, options);
  }
  rememberExport(ref, handlerClass);
  return { class: ref, options };
}

/** Values may be secrets, so the message has only their names. */
function checkRebuild(handlerClass: Untyped, options: string, taskId: string | undefined): void {
  const fail = (problem: string): never => {
    throw new InvalidInputError(
      `Other processes rebuild the handler class ${handlerClass.name} from the options that it passed to super, and given those its constructor ${problem}. Have it pass on the options that it gets, and work out new ones before you call it.`,
    );
  };
  const given = JSON.parse(options);
  let rebuilt: Untyped;
  try {
    rebuilt = JSON.parse(encodeOptions(new handlerClass({ ...JSON.parse(options), ...(taskId && { taskId }) })));
  } catch (error) {
    fail(`throws (${messageOf(error)})`);
  }
  // A number is most likely the time, which would be refused in one call and pass in the next.
  const isKept = (key: string): boolean =>
    typeof rebuilt[key] === 'number' || isDeepStrictEqual(given[key], rebuilt[key]);
  const changed = Object.keys({ ...given, ...rebuilt }).filter((key) => !isKept(key));
  if (changed.length > 0) fail(`changes "${changed.join('", "')}"`);
}

function encodeOptions(handler: Handler): string {
  try {
    return encodeJson({ ...handler[BINDING].options, taskId: undefined }, 'The handler’s options');
  } catch (error) {
    throw new InvalidInputError(`${messageOf(error)} For a connection, pass its settings and connect in open().`);
  }
}
