import type { Command } from 'commander';
import type { Client } from '../../client/client.ts';
import { retryTasks } from '../../client/retrying.ts';
import { InvalidInputError } from '../../common/errors.ts';
import { CommandFailure } from '../errors.ts';
import { addExamples } from '../help.ts';
import { plural } from '../output/format.ts';
import { note, print, printJson } from '../output/print.ts';
import { managerOf, wantsJson } from '../session.ts';
import { resolveIds } from '../tasks/resolve.ts';
import { expectKnownGroup, pagesOf, readRecords, type SelectionFlags } from '../tasks/selection.ts';
import { renderTasks } from '../tasks/task-table.ts';

/** In one step, so that no step keeps others from the queue for long. */
const AT_ONCE = 500;

interface Flags extends SelectionFlags {
  failed?: boolean;
  name?: string;
  dry?: boolean;
}

export function define(command: Command): void {
  command
    .description('Queue failed or cancelled tasks again, with the same ids, all their attempts and their logs kept.')
    .argument('[id...]', 'ids, the start of each, or names')
    .option('--failed', 'the failed tasks that --group, --name or --all selects')
    .option('--group <group>', 'with --failed: those of this group')
    .option('--name <name>', 'with --failed: those with this name')
    .option('--all', 'with --failed: every one')
    .option('--dry', 'with --failed: only show them')
    .action(retry);
  addExamples(command, {
    'taskfork retry backup': 'the newest task named backup',
    'taskfork retry --failed --group videos --dry': 'see what would be retried',
  });
}

async function retry(references: string[], flags: Flags, command: Command): Promise<void> {
  checkUsage(references, flags);
  const { client } = managerOf(command);
  const ids = flags.failed ? await failedIds(client, flags) : await resolveIds(client, references);
  const refusals = new Map<string, Error>();
  for (let start = 0; start < ids.length && !flags.dry; start += AT_ONCE) {
    for (const refusal of await retryTasks(client, ids.slice(start, start + AT_ONCE))) refusals.set(...refusal);
  }

  const retried = ids.filter((id) => !refusals.has(id));
  if (wantsJson(command)) printJson(await readRecords(client, retried));
  else if (retried.length > 0)
    print((flags.dry ? renderTasks(await readRecords(client, retried)) : retried).join('\n'));
  if (ids.length === 0) note('No failed task matches.');
  if (retried.length > 0) note(`${flags.dry ? 'Would queue' : 'Queued'} ${plural(retried.length, 'task')} again.`);
  if (refusals.size > 0) throw new CommandFailure([...refusals.values()].map(({ message }) => message).join('\n'));
}

function checkUsage(references: string[], { failed, group, name, all, dry }: Flags): void {
  const hasFilter = group !== undefined || name !== undefined || all;
  if (references.length > 0 ? failed || hasFilter || dry : !failed) {
    throw new InvalidInputError('Give either ids alone, or --failed with --group, --name or --all.');
  }
  if (failed && !hasFilter) throw new InvalidInputError('--failed needs --group, --name or --all, to say which.');
}

async function failedIds(client: Client, { group, name }: Flags): Promise<string[]> {
  await expectKnownGroup(client, group);
  const ids: string[] = [];
  for await (const page of pagesOf(client, { group, name, statuses: ['failed'] }))
    ids.push(...page.map(({ id }) => id));
  return ids;
}
