// Finds the task that a user means by an id, the start of one, or a name.
import type { Client } from '../../client/client.ts';
import { InvalidInputError, unlessMissing } from '../../common/errors.ts';
import { UNFINISHED_STATUSES } from '../../common/types.ts';
import type { Steps } from '../../queue/contract.ts';
import { listTasks } from '../../queue/listing.ts';
import type { StoredTask } from '../../queue/task.ts';
import type { Transaction } from '../../queue/transaction.ts';
import { CommandFailure } from '../errors.ts';

const SHOWN_MATCHES = 5;
const LARGEST_PAGE = 1024;

type Finder = (tx: Transaction, reference: string) => Steps<StoredTask>;

/** A whole name comes before the start of an id, which it could only equal by chance. */
function* findTask(tx: Transaction, reference: string): Steps<StoredTask> {
  if (!reference) throw new InvalidInputError('The id is empty. Give an id, the start of one, or a name.');
  return (yield* tx.task(reference)) ?? (yield* newestNamed(tx, reference)) ?? (yield* onlyWithPrefix(tx, reference));
}

/** For a step that can't be undone, a name must leave no doubt. */
export function* findTaskToCancel(tx: Transaction, reference: string): Steps<StoredTask> {
  const meant = yield* findTask(tx, reference);
  if (meant.name !== reference) return meant;
  const unfinished = yield* listTasks(tx, { name: reference, statuses: UNFINISHED_STATUSES, limit: SHOWN_MATCHES + 1 });
  if (unfinished.length > 1) throw ambiguous(`Several unfinished tasks are named "${reference}"`, unfinished);
  return unfinished.find((task) => originOf(task) === originOf(meant)) ?? meant;
}

export async function resolveId(client: Client, reference: string): Promise<string> {
  return (await client.read((tx) => findTask(tx, reference))).id;
}

/** Each task once, in order of submission. */
export function resolveIds(client: Client, references: readonly string[], find: Finder = findTask): Promise<string[]> {
  return client.read(function* (tx) {
    const tasks = new Set<StoredTask>();
    yield* tx.tasks(references);
    for (const reference of references) tasks.add(yield* find(tx, reference));
    return [...tasks].sort((a, b) => a.seq - b.seq).map(({ id }) => id);
  });
}

const originOf = ({ context }: StoredTask): string => context.submittedFrom ?? context.cwd;

/** Tasks that were submitted from this directory come first. */
function* newestNamed(tx: Transaction, name: string): Steps<StoredTask | undefined> {
  const here = unlessMissing(() => process.cwd());
  let newest: StoredTask | undefined;
  let below: number | undefined;
  for (let limit = 1; ; limit = Math.min(limit * 4, LARGEST_PAGE)) {
    const page: StoredTask[] = yield* listTasks(tx, { name, below, limit, newestFirst: true });
    newest ??= page[0];
    const local = page.find((task) => originOf(task) === here);
    if (local || page.length < limit) return local ?? newest;
    below = page.at(-1)?.seq;
  }
}

function* onlyWithPrefix(tx: Transaction, prefix: string): Steps<StoredTask> {
  const found = yield* tx.find({ by: 'idPrefix', prefix: prefix.toLowerCase(), limit: SHOWN_MATCHES + 1 });
  if (found.length > 1) throw ambiguous(`Several ids start with "${prefix}"`, found);
  if (found[0]) return found[0];
  throw new CommandFailure(`No task has the id or name "${prefix}". "taskfork list" shows the tasks of this queue.`);
}

function ambiguous(problem: string, matches: StoredTask[]): CommandFailure {
  const ids = matches.slice(0, SHOWN_MATCHES).map(({ id }) => id);
  return new CommandFailure(
    `${problem}: ${ids.join(', ')}${matches.length > ids.length ? ' and more' : ''}. Give the id.`,
  );
}
