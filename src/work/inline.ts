import { InvalidInputError } from '../common/errors.ts';
import { requireLazily } from '../common/require.ts';
import type { Untyped } from '../common/types.ts';
import { COMPILER_HELPERS } from './compiler-helpers.ts';
import { namesAround } from './inspect.ts';
import { MODULE_VARIABLES } from './load.ts';
import type { FunctionWork } from './reference.ts';
import { isSloppy } from './strictness.ts';

const REMEDIES = 'Pass it in params, or export the function from a module and submit that module’s path.';
const checkedWorks = new Map<string, FunctionWork>();
const MAX_CHECKED_WORKS = 1000;

/** A function as an expression that another process can evaluate. Refuses one that needs anything around it. */
export function functionWork(fn: object, script: string): FunctionWork {
  const text = Function.prototype.toString.call(fn);
  // What is a global in one script may be an import in the next.
  const key = `${script}\0${text}`;
  let work = checkedWorks.get(key);
  if (work === undefined) {
    const source = asExpression(text);
    checkSelfContained(fn, source);
    work = { kind: 'function', source, origin: script };
    if (isSloppy(text, source, script)) work.isSloppy = true;
    if (checkedWorks.size < MAX_CHECKED_WORKS) checkedWorks.set(key, work);
  }
  return work;
}

function asExpression(text: string): string {
  if (/^function [^{]*\{\s*\[native code\]\s*\}$/.test(text)) {
    throw new InvalidInputError(
      'The work is a bound or built-in function, which has no source to send to another process. Export it from a module and submit that module’s path.',
    );
  }
  // A method, such as `async run() {}`, is an expression only inside an object.
  const isMethod = !/^(async\s*)?(function\b|class\b|\(|[\p{ID_Continue}$]+\s*=>)/u.test(text);
  return isMethod ? `Object.values({ ${text} })[0]` : text;
}

function checkSelfContained(fn: object, source: string): void {
  if (/\bimport\.meta\b/.test(source) && hasNode(parse(`(${source})`), 'MetaProperty')) refuseOutsider('import.meta');
  const around = namesAround(fn);
  const provided = [...COMPILER_HELPERS, ...MODULE_VARIABLES];
  for (const name of provided) around.delete(name);
  // The parser takes longer to load than all else in a launch, and without any of these words it could find nothing.
  const words = source.match(/[\p{ID_Start}$_][\p{ID_Continue}$]*/gu) ?? [];
  if (!words.some((word) => around.has(word) || word === 'this' || word === 'class')) return;

  const { analyze } = requireLazily('eslint-scope') as typeof import('eslint-scope');
  const { globalScope, scopes } = analyze(parse(`(${source})`), { ecmaVersion: 2024, sourceType: 'module' });
  const outsiders = new Set(globalScope?.through.map(({ identifier }) => identifier.name));
  for (const name of outsiders) {
    if (around.has(name) || !(name in globalThis || provided.includes(name))) refuseOutsider(name);
  }
  if (scopes.some((scope: Untyped) => scope.thisFound && hasOuterThis(scope))) refuseOutsider('this');
}

function hasOuterThis(scope: Untyped): boolean {
  return (
    scope.type === 'module' ||
    (scope.block.type === 'ArrowFunctionExpression' && hasOuterThis(scope.upper.variableScope))
  );
}

function parse(code: string): Untyped {
  const acorn = requireLazily('acorn') as typeof import('acorn');
  return acorn.parse(code, {
    ecmaVersion: 'latest',
    ranges: true,
    allowImportExportEverywhere: true,
    checkPrivateFields: false,
  });
}

function hasNode(node: unknown, type: string): boolean {
  if (typeof node !== 'object' || node === null) return false;
  return (node as Untyped).type === type || Object.values(node).some((child) => hasNode(child, type));
}

function refuseOutsider(name: string): never {
  throw new InvalidInputError(
    `The work uses "${name}" from outside itself, and a function reaches its process as source text alone. ${REMEDIES}`,
  );
}
