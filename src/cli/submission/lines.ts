// The JSON lines of `add --from`.
import { createReadStream } from 'node:fs';
import { InvalidInputError, messageOf } from '../../common/errors.ts';
import { expectOptions, refuse } from '../../common/expect.ts';
import { isPlainObject } from '../../common/json.ts';
import type { Untyped } from '../../common/types.ts';
import { OPTION_NAMES, type TaskDraft } from '../../task/options.ts';
import { commandWork, shellWork } from '../../work/external.ts';
import type { Work } from '../../work/types.ts';
import { parseJson } from '../input/json.ts';
import { duration, futureTime, type Parser } from '../input/values.ts';
import { handler, priority } from './settings.ts';

const MAX_BYTES = 256 * 1024 * 1024;
const FORMS = ['module', 'command', 'shell'];
const FIELDS = [...FORMS, 'params', 'attempts', ...OPTION_NAMES];
const REMEDY = 'Write one object on each line, such as {"shell": "make"}.';

/** Options that a line may give as text, as their flags do. */
const FROM_TEXT: Record<string, Parser<unknown>> = {
  priority: priority('"priority"'),
  delay: duration('"delay"'),
  timeout: duration('"timeout"'),
  runAt: futureTime('"runAt"'),
  handler: handler('"handler"'),
  onFailure: shellWork,
};

type Defaults = Omit<TaskDraft, 'work'> & { work: Work | undefined };

interface TaskFile {
  drafts: TaskDraft[];
  /** Puts the number of a draft's line before what is wrong with it. */
  blame(index: number, error: unknown): InvalidInputError;
}

export async function readTaskFile(file: string, defaults: Defaults): Promise<TaskFile> {
  const source = file === '-' ? 'the input' : file;
  const lineNumbers: number[] = [];
  const blame: TaskFile['blame'] = (index, error) =>
    new InvalidInputError(`Line ${lineNumbers[index]} of ${source}: ${messageOf(error)} Nothing was added.`);

  const drafts: TaskDraft[] = [];
  for (const [index, line] of (await readText(file, source)).split(/\r\n?|\n/).entries()) {
    if (!line.trim()) continue;
    lineNumbers.push(index + 1);
    try {
      drafts.push(draftOf(parseJson(line.trim(), 'It', REMEDY), defaults));
    } catch (error) {
      throw blame(drafts.length, error);
    }
  }
  return { drafts, blame };
}

async function readText(file: string, source: string): Promise<string> {
  const pieces: Buffer[] = [];
  let size = 0;
  try {
    for await (const piece of file === '-' ? process.stdin : createReadStream(file)) {
      size += piece.length;
      if (size > MAX_BYTES) throw new Error('it is over the limit of 256 MiB');
      pieces.push(piece);
    }
    return new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(pieces));
  } catch (error) {
    throw new InvalidInputError(
      `--from needs a UTF-8 file of JSON lines, and ${source} can't be read: ${messageOf(error)}.`,
    );
  }
}

function draftOf(line: unknown, defaults: Defaults): TaskDraft {
  if (!isPlainObject(line)) return refuse('It', 'an object, such as {"shell": "make"}', line);
  expectOptions(line, FIELDS, 'field');
  const { module, command, shell, params = defaults.params, attempts, ...own }: Untyped = line;
  const options = { ...defaults.options, ...own };

  for (const [name, parse] of Object.entries(FROM_TEXT))
    if (typeof own[name] === 'string') options[name] = parse(own[name]);
  for (const name of ['env', 'retry'] as const)
    if (isPlainObject(own[name])) options[name] = { ...defaults.options[name], ...own[name] };
  if (attempts !== undefined) options.retry = { ...options.retry, attempts };
  // When to start is one setting, in two spellings.
  if ('delay' in own !== 'runAt' in own) options['delay' in own ? 'runAt' : 'delay'] = undefined;
  if (isPlainObject(own.onFailure)) {
    const followUp = draftOf(own.onFailure, { work: undefined, params: undefined, options: {} });
    options.onFailure = { work: followUp.work, ...followUp.options };
  }
  return { work: workOf(line, defaults.work), params, options };
}

function workOf(line: Untyped, fallback: Work | undefined): Work {
  const [form, another] = FORMS.filter((name) => line[name] !== undefined && line[name] !== null);
  if (another || !(form || fallback))
    throw new InvalidInputError('It needs exactly one of "module", "command" and "shell".');
  if (form === 'shell') return shellWork(line.shell);
  if (form === 'module')
    return typeof line.module === 'string' ? line.module : refuse('"module"', 'a path', line.module);
  if (form !== 'command') return fallback as Work;
  return Array.isArray(line.command)
    ? commandWork(line.command)
    : refuse('"command"', 'an array ("shell" takes a line)', line.command);
}
