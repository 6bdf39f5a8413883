// What may come next on a command line, worked out from the commands' own definitions.
import { existsSync } from 'node:fs';
import type { Argument, Command, Option } from 'commander';
import { maskPasswords } from '../../common/mask.ts';
import { STATUSES } from '../../common/types.ts';
import { listTasks } from '../../queue/listing.ts';
import type { StoredTask } from '../../queue/task.ts';
import type { Operation } from '../../queue/transaction.ts';
import { PRIORITY } from '../../task/options.ts';
import { loadCommand } from '../catalog.ts';
import { expandTilde } from '../input/paths.ts';
import { managerOf } from '../session.ts';
import { PATHS } from './scripts.ts';

export interface Candidate {
  value: string;
  description: string;
}

const MAX_IDS = 50;
/** Names are taken from this many of the newest tasks. */
const RECENT_TASKS = 1000;

const plain = (values: Iterable<string>): Candidate[] => [...values].map((value) => ({ value, description: '' }));

export async function candidatesFor(
  program: Command,
  words: string[],
  typed: string,
): Promise<Candidate[] | typeof PATHS> {
  if (words.includes('--')) return PATHS;
  const { command, operands, awaitingValue } = await follow(program, words);
  if (awaitingValue) return valuesOf(program, awaitingValue, typed);

  const [, flag, value = ''] = /^(--[\w-]+)=(.*)$/s.exec(typed) ?? [];
  const joined = optionsOf(command).find(({ long }) => flag && long === flag);
  if (joined) return prefixed(`${flag}=`, await valuesOf(program, joined, value));
  if (typed.startsWith('-'))
    return optionsOf(command).map(({ long = '', description }) => ({ value: long, description }));
  if (command.commands.length > 0) {
    return command.commands.map((child) => ({
      value: child.name(),
      description: child.summary() || child.description(),
    }));
  }
  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[operands] ?? (last?.variadic ? last : undefined);
  return argument ? valuesOf(program, argument, typed) : [];
}

/** Where the finished words have led. */
async function follow(
  program: Command,
  words: string[],
): Promise<{ command: Command; operands: number; awaitingValue?: Option }> {
  let [command, operands] = [program, 0];
  let awaitingValue: Option | undefined;
  for (const word of words.flatMap((word) => (word.startsWith('--') ? word.split(/=(.*)/s, 2) : word))) {
    const child = command.commands.find((candidate) => candidate.name() === word);
    if (awaitingValue) {
      if (program.options.includes(awaitingValue)) program.setOptionValue(awaitingValue.name(), expandTilde(word));
      awaitingValue = undefined;
    } else if (word.startsWith('-')) {
      awaitingValue = optionsOf(command).find(
        ({ long, short, required }) => required && (long === word || short === word),
      );
    } else if (child) {
      if (command === program) await loadCommand(child);
      [command, operands] = [child, 0];
    } else operands++;
  }
  return { command, operands, awaitingValue };
}

function optionsOf(command: Command): Option[] {
  const help = command.createHelp();
  help.showGlobalOptions = true;
  return [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)];
}

/** The placeholder in a definition, such as `<group>`, says what kind of value it takes. */
async function valuesOf(program: Command, slot: Option | Argument, typed: string): Promise<Candidate[] | typeof PATHS> {
  if (slot.argChoices) return plain(slot.argChoices);
  const kind = 'flags' in slot ? (/<(.*)>/.exec(slot.flags)?.[1] ?? '') : slot.name();
  const listed = typed.slice(0, typed.lastIndexOf(',') + 1);
  switch (kind) {
    case 'file':
    case 'folder':
    case 'module':
      return PATHS;
    case 'priority':
      return plain(Object.keys(PRIORITY));
    case 'statuses':
      return prefixed(listed, plain(STATUSES));
    case 'group':
      return plain(
        (await peek(program, (tx) => tx.scan('group', { prefix: typed, limit: RECENT_TASKS }))).map(([name]) => name),
      );
    case 'name':
      return namesOf(await recentTasks(program));
    case 'id':
      return taskReferences(program, typed);
    case 'ids':
      return prefixed(listed, await taskReferences(program, typed.slice(listed.length)));
    default:
      return [];
  }
}

function prefixed(prefix: string, found: Candidate[] | typeof PATHS): Candidate[] | typeof PATHS {
  return found === PATHS ? found : found.map(({ value, description }) => ({ value: prefix + value, description }));
}

async function taskReferences(program: Command, prefix: string): Promise<Candidate[]> {
  const recent = await recentTasks(program);
  const matching = prefix
    ? await peek(program, (tx) => tx.find({ by: 'idPrefix', prefix, limit: MAX_IDS }))
    : recent.slice(0, MAX_IDS);
  const ids = matching.map(({ id, name, status }) => ({ value: id, description: `${maskPasswords(name)}, ${status}` }));
  return [...namesOf(recent), ...ids];
}

function namesOf(tasks: StoredTask[]): Candidate[] {
  return plain(new Set(tasks.map(({ name }) => name).filter((name) => maskPasswords(name) === name)));
}

function recentTasks(program: Command): Promise<StoredTask[]> {
  return peek(program, (tx) => listTasks(tx, { limit: RECENT_TASKS, newestFirst: true }));
}

/** A press of Tab neither makes a home nor starts a manager. */
async function peek<T>(program: Command, operation: Operation<T[]>): Promise<T[]> {
  const { client } = managerOf(program);
  if (!client.home.queueUrl && !existsSync(client.home.queueFile)) return [];
  return (await client.site()).queue.read(operation);
}
