// What only V8's inspector knows about a function.
import type { Session } from 'node:inspector';
import { builtinModules } from 'node:module';
import { requireLazily } from '../common/require.ts';
import type { Untyped } from '../common/types.ts';

const SLOT = Symbol.for('taskfork.inspected');

/**
 * The names that a function can see in the scopes around it, and the values that the program has made global.
 * Source text alone can't tell the global `setTimeout` or `crypto` from an import of that name, but V8 can.
 */
export function namesAround(fn: object): Set<string> {
  return inspect(fn, '[[Scopes]]', (list, session) => {
    const scopes = propertiesOf(session, list).result.filter(
      ({ value }: Untyped) => value?.subtype === 'internal#scope' && value.description !== 'Global',
    );
    const variables = scopes.flatMap(({ value }: Untyped) => propertiesOf(session, value).result);
    return new Set([...variables.map(({ name }: Untyped) => name), ...globalsOfProgram()]);
  });
}

/** The same for all the functions that are written in one file. */
export function scriptIdOf(fn: object): string | undefined {
  return inspect(fn, '[[FunctionLocation]]', (location) => location?.value.scriptId);
}

function inspect<T>(fn: object, property: string, read: (value: Untyped, session: Session) => T): T {
  const inspector = requireLazily('node:inspector') as typeof import('node:inspector');
  const session = new inspector.Session();
  session.connect();
  Reflect.set(globalThis, SLOT, fn);
  try {
    const { result } = post(session, 'Runtime.evaluate', {
      expression: `globalThis[Symbol.for('${SLOT.description}')]`,
    });
    const { internalProperties } = propertiesOf(session, result);
    return read(internalProperties.find(({ name }: Untyped) => name === property)?.value, session);
  } finally {
    Reflect.deleteProperty(globalThis, SLOT);
    session.disconnect();
  }
}

/** Node's own enumerable globals, apart from getters. */
const NODE_GLOBALS =
  /^(global|(set|clear)(Timeout|Interval|Immediate)|queueMicrotask|structuredClone|fetch|atob|btoa)$/;
const MODULES_THAT_ARE_GLOBAL = ['console', 'crypto', 'process'];

function globalsOfProgram(): string[] {
  const assigned = Object.keys(globalThis).filter(
    (name) => !NODE_GLOBALS.test(name) && 'value' in (Object.getOwnPropertyDescriptor(globalThis, name) as object),
  );
  // `node -e` and the REPL make each built-in module global.
  const modules = builtinModules.filter((name) => name in globalThis && !MODULES_THAT_ARE_GLOBAL.includes(name));
  return [...assigned, ...modules];
}

function propertiesOf(session: Session, { objectId }: { objectId: string }): Untyped {
  return post(session, 'Runtime.getProperties', { objectId, ownProperties: true });
}

// A session in the same thread answers before post returns.
function post(session: Session, method: string, parameters: object): Untyped {
  let answer: { error: Error | null; value: unknown } | undefined;
  session.post(method, parameters, (error, value) => {
    answer = { error, value };
  });
  if (answer?.error) throw answer.error;
  return answer?.value;
}
