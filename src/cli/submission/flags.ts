// What `run` and `add` take.
import { extname } from 'node:path';
import type { Command } from 'commander';
import * as commander from 'commander';
import type { Client } from '../../client/client.ts';
import { InvalidInputError } from '../../common/errors.ts';
import { quoteForShell } from '../../common/shell.ts';
import type { TaskOptions } from '../../task/options.ts';
import { commandWork, shellWork } from '../../work/external.ts';
import type { Work } from '../../work/types.ts';
import { parseJson } from '../input/json.ts';
import { commaList, duration, futureTime, wholeNumber } from '../input/values.ts';
import { resolveIds } from '../tasks/resolve.ts';
import { addVariable, handler, priority } from './settings.ts';

type SameAsInLibrary =
  'name' | 'priority' | 'group' | 'handler' | 'delay' | 'timeout' | 'lock' | 'unique' | 'env' | 'cwd' | 'isolate';

export interface TaskFlags extends Pick<TaskOptions, SameAsInLibrary> {
  shell?: string;
  /** Boxed, because commander would turn a `null` into an empty string. */
  params?: { value: unknown };
  at?: number;
  attempts?: number;
  retryDelay?: number;
  after?: string[];
  every?: number;
  times?: number;
  onFailure?: string;
  follow?: boolean;
}

const WAYS = 'a module, "-- <command…>" or "--shell <line>"';

export function defineTaskFlags(command: Command): Command {
  const at = new commander.Option('--at <date>', 'start no earlier, such as "2030-05-17 14:30" or 14:30');
  const params = (text: string): TaskFlags['params'] => ({
    value: parseJson(text, '--params', `In a shell, quote it like this: '{"pages": 40}'`),
  });
  return command
    .usage('[options] <module> | -- <command…> | --shell <line>')
    .argument('[module...]', 'a JavaScript or TypeScript file, with #export unless it is the default')
    .option('--shell <line>', 'run this line in bash, with pipefail')
    .option('--params <json>', 'passed to a module; a command finds it in $TASKFORK_PARAMS', params)
    .option('--name <name>', 'what to call it (default: the export, file or command)')
    .option('--group <group>', 'put it in this group')
    .option('--priority <priority>', 'high, normal, low or an integer; higher starts first', priority('--priority'))
    .option('--delay <duration>', 'start no sooner, such as 30s or 2h', duration('--delay'))
    .addOption(at.argParser(futureTime('--at')).conflicts('delay'))
    .option('--after <ids>', 'start once these tasks have completed; a comma list', commaList)
    .option('--attempts <n>', 'try up to this many times in all (default: 1)', wholeNumber('--attempts', 1))
    .option(
      '--retry-delay <duration>',
      'the first wait between attempts, which then doubles (default: 1s)',
      duration('--retry-delay'),
    )
    .option('--timeout <duration>', 'kill an attempt that runs longer', duration('--timeout'))
    .option('--on-failure <line>', 'a shell line for when it has failed for good; the record is in $TASKFORK_PARAMS')
    .option('--every <duration>', 'run it again and again, until it is cancelled', duration('--every'))
    .option('--times <n>', 'with --every: this many times in all', wholeNumber('--times', 1))
    .option('--lock <key>', 'never run beside another task with this key')
    .option('--unique <key>', 'if an unfinished task has this key, print its id and add nothing')
    .option('--env <NAME=value>', 'add a variable; may be given several times', addVariable)
    .option('--cwd <folder>', 'run there (default: here)')
    .option('--isolate', 'never share a process with other tasks')
    .option(
      '--handler <handler>',
      'keep its log and values in file:DIR, json:FILE or mongodb://…',
      handler('--handler'),
    )
    .option('-f, --follow', 'go on as "logs -f"; Ctrl-C then leaves the task running')
    .showHelpAfterError(`(A command and its own options go after --, as in: taskfork ${command.name()} -- ls -l)`);
}

/** `undefined` if the command line names none. */
export function workOf(operands: string[], { shell }: TaskFlags, command: Command): Work | undefined {
  // Commander does not say which operands came after the dashes.
  const dashes = process.argv.indexOf('--');
  const argv = dashes === -1 ? [] : process.argv.slice(dashes + 1);
  const words = operands.slice(0, operands.length - argv.length);
  if ([words.length > 0, argv.length > 0, shell !== undefined].filter(Boolean).length > 1) {
    throw new InvalidInputError(`Give only one of ${WAYS}.`);
  }
  if (shell !== undefined) return shellWork(shell);
  if (argv.length > 0) return commandWork(argv);
  const [module] = words;
  if (module === undefined || (words.length === 1 && looksLikeModule(module))) return module;
  const fixed = `taskfork ${command.name()} -- ${words.map(quoteForShell).join(' ')}`;
  throw new InvalidInputError(`That is not one JavaScript or TypeScript file. To run it as a command: ${fixed}`);
}

export function missingWork(): never {
  throw new InvalidInputError(`Say what to run: ${WAYS}.`);
}

function looksLikeModule(path: string): boolean {
  return /^\.[cm]?[jt]sx?(#|$)/i.test(extname(path));
}

export async function optionsOf(client: Client, flags: TaskFlags): Promise<TaskOptions> {
  const { shell, params, follow, at, attempts, retryDelay, after, every, times, onFailure, ...same } = flags;
  if (every === undefined && times !== undefined)
    throw new InvalidInputError('--times needs --every, such as --every 5m.');
  return {
    ...same,
    runAt: at,
    retry: attempts === undefined && retryDelay === undefined ? undefined : { attempts, delay: retryDelay },
    repeat: every === undefined ? undefined : { every, times },
    after: after && (await resolveIds(client, after)),
    onFailure: onFailure === undefined ? undefined : shellWork(onFailure),
  };
}
