import * as v from 'valibot';
import { refuse, suggestName } from '../../common/expect.ts';
import { isPlainObject } from '../../common/json.ts';
import type { Untyped } from '../../common/types.ts';
import { at, type KeyPath, Mistake } from './mistake.ts';
import { type CheckedFile, fileSchema } from './schema.ts';

const MAX_TASKS = 10_000;
/** The validator would drop these keys without a word. */
const RESERVED_IDENTIFIERS = ['__proto__', 'constructor', 'prototype'];

/** Checks the keys and the types of their values, and throws the first mistake. */
export function checkShape(config: unknown): CheckedFile {
  if (!isPlainObject(config)) throw new Mistake([], 'It must be a mapping with the key "tasks".');
  const tasks = config.tasks ?? {};
  if (Array.isArray(tasks) && tasks.length > 0) {
    throw new Mistake(['tasks'], 'It must be a mapping of identifiers to tasks, but it is a list. Remove the dashes.');
  }
  const identifiers = Object.keys(tasks);
  if (identifiers.length > MAX_TASKS) throw new Mistake(['tasks'], `One file can hold ${MAX_TASKS} tasks. Split it.`);
  const reserved = identifiers.find((identifier) => RESERVED_IDENTIFIERS.includes(identifier));
  if (reserved) throw new Mistake(['tasks', reserved], 'This identifier is reserved. Choose another.');

  const { issues, output } = v.safeParse(fileSchema, config);
  if (!issues) return output;
  // A misspelt key explains the one that is missing.
  return explain(issues.find(isUnknownKey) ?? issues[0], []);
}

const isUnknownKey = ({ expected }: v.GenericIssue): boolean => expected === 'never';

function explain(issue: v.GenericIssue, parent: KeyPath): never {
  const path = [...parent, ...(issue.path ?? []).map(({ key }) => key as string | number)];
  const inner = issue.issues?.find((alternative) => alternative.path);
  if (inner) return explain(inner, path);
  if (isUnknownKey(issue)) {
    throw new Mistake(path, `This key is unknown. ${suggestName(String(path.at(-1)), keysBeside(path))}`);
  }
  if (issue.path?.at(-1)?.origin === 'key') throw new Mistake(path, 'This key is missing. Add it.');
  return at(path, () => refuse('It', issue.message, issue.input));
}

function keysBeside(path: KeyPath): string[] {
  let schema: Untyped = fileSchema;
  for (const key of path.slice(0, -1)) {
    const child = schema.entries?.[key] ?? schema.value;
    schema = child.wrapped ?? child;
    schema = schema.options?.at(-1) ?? schema;
  }
  return Object.keys(schema.entries);
}
