import { constants } from 'node:os';
import type { Command } from 'commander';
import { type CancelOptions, cancelTasks } from '../../client/cancelling.ts';
import type { Client } from '../../client/client.ts';
import { refuse } from '../../common/expect.ts';
import { UNFINISHED_STATUSES } from '../../common/types.ts';
import { listTasks, storedTasks } from '../../queue/listing.ts';
import type { StatusRecord } from '../../queue/status-record.ts';
import { EXIT } from '../errors.ts';
import { addExamples } from '../help.ts';
import { duration } from '../input/values.ts';
import { plural } from '../output/format.ts';
import { note, printJson } from '../output/print.ts';
import { escapeText } from '../output/text.ts';
import { managerOf, wantsJson } from '../session.ts';
import { labelOf } from '../tasks/describe.ts';
import { findTaskToCancel, resolveIds } from '../tasks/resolve.ts';
import { expectKnownGroup, expectOneSelection, readRecords, type SelectionFlags } from '../tasks/selection.ts';

export function define(command: Command): void {
  command
    .description('Cancel waiting or running tasks, and return once all their processes are gone.')
    .argument('[id...]', 'ids, the start of each, or names')
    .option('--group <group>', 'the unfinished tasks of this group')
    .option('--all', 'every unfinished task')
    .option('--signal <signal>', 'what to send first (default: SIGTERM)', parseSignal)
    .option('--grace <duration>', 'how long until SIGKILL follows (default: 5s)', duration('--grace'))
    .action(cancel);
  addExamples(command, {
    'taskfork cancel backup': 'the one unfinished task named backup',
    'taskfork cancel --group videos --signal INT --grace 30s': 'a group, with time to tidy up',
  });
}

/** As `kill` takes it: `SIGINT`, `int` or `2`. */
function parseSignal(text: string): string {
  const name = `SIG${text.toUpperCase().replace(/^SIG/, '')}`;
  const found = Object.entries(constants.signals).find(([known, number]) => known === name || String(number) === text);
  return found?.[0] ?? refuse('--signal', 'a signal such as SIGTERM, INT or 9', text);
}

async function cancel(references: string[], flags: SelectionFlags & CancelOptions, command: Command): Promise<void> {
  expectOneSelection(references, flags);
  const { client } = managerOf(command);
  const options = { signal: flags.signal, grace: flags.grace };
  const ids =
    references.length > 0
      ? await cancelNamed(client, references, options)
      : await cancelAllOf(client, flags.group, options);
  if (wantsJson(command)) printJson(await readRecords(client, ids));
}

async function cancelNamed(client: Client, references: string[], options: CancelOptions): Promise<string[]> {
  const ids = await resolveIds(client, references, findTaskToCancel);
  const cancelled = new Set(await cancelTasks(client, (tx) => storedTasks(tx, ids), options));
  const describe = (record: StatusRecord): string =>
    cancelled.has(record.id)
      ? `Cancelled ${labelOf(record)}.`
      : `Task ${labelOf(record)} had already ended: it is ${record.status}.`;
  for (const record of await readRecords(client, ids)) {
    note(escapeText(describe(record)));
    if (!cancelled.has(record.id) && record.status !== 'cancelled') process.exitCode = EXIT.failed;
  }
  return ids;
}

async function cancelAllOf(client: Client, group: string | undefined, options: CancelOptions): Promise<string[]> {
  await expectKnownGroup(client, group);
  const unfinished = { group, statuses: UNFINISHED_STATUSES };
  const ids = await cancelTasks(client, (tx) => listTasks(tx, unfinished), options);
  note(ids.length > 0 ? `Cancelled ${plural(ids.length, 'task')}.` : 'There is no unfinished task to cancel.');
  return ids;
}
