import type { Command } from 'commander';
import type { Client } from '../../client/client.ts';
import { type RecordsById, WaitTimeoutError } from '../../client/waiting.ts';
import { steadyNow } from '../../common/clock.ts';
import { formatDuration } from '../../common/format-duration.ts';
import { type Counts, countUnfinished } from '../../queue/records.ts';
import { CommandFailure, EXIT } from '../errors.ts';
import { addExamples } from '../help.ts';
import { duration, pastTime } from '../input/values.ts';
import { isTerminal } from '../output/colors.ts';
import { formatCount, plural } from '../output/format.ts';
import { animate } from '../output/live.ts';
import { printJson } from '../output/print.ts';
import { managerOf, wantsJson } from '../session.ts';
import { resolveIds } from '../tasks/resolve.ts';
import { expectOneSelection, readRecords, type SelectionFlags } from '../tasks/selection.ts';
import { type Awaited, allTasksOf, namedTasks } from '../waiting/awaited.ts';
import { renderProgress, totalOf } from '../waiting/progress.ts';
import { type Ended, expectCompleted, MAX_NAMED } from '../waiting/verdict.ts';

interface Flags extends SelectionFlags {
  timeout?: number;
  since?: number;
}

export function define(command: Command): void {
  command
    .description('Wait for tasks to end. Exits 0 if all completed, 1 if not, and 124 on timeout.')
    .argument('[id...]', 'ids, the start of each, or names')
    .option('--group <group>', 'all the tasks of this group, also those that join it meanwhile')
    .option('--all', 'all the tasks of the queue')
    .option('--timeout <duration>', 'stop waiting after this long; the tasks go on', duration('--timeout'))
    .option('--since <date or age>', 'leave out tasks that had ended by then', pastTime('--since'))
    .action(wait);
  addExamples(command, {
    'taskfork wait --group thumbnails && ./publish': 'go on once a whole group has completed',
    'taskfork wait --all --since now --timeout 10m': 'wait for what is unfinished, whatever failed earlier',
  });
}

async function wait(references: string[], flags: Flags, command: Command): Promise<void> {
  expectOneSelection(references, flags);
  const { group, since = 0, timeout = Infinity } = flags;
  const deadline = steadyNow() + timeout;
  const { client } = managerOf(command);
  const awaited =
    references.length > 0
      ? namedTasks(client, await resolveIds(client, references), since)
      : await allTasksOf(client, group, since);

  const hasEnded = await waitAndShow(client, awaited, deadline);
  const records = wantsJson(command) && (await recordsOf(client, awaited));
  const { counts } = await client.read(awaited.progress);
  try {
    if (!hasEnded) throw timedOut(timeout, counts);
    await judge(awaited, totalOf(counts));
  } finally {
    // Last, or a closed pipe would end the command before it had its exit code.
    if (records) printJson(references.length === 1 ? Object.values(records)[0] : records);
  }
}

function timedOut(timeout: number, counts: Counts): CommandFailure {
  const left = `${formatCount(countUnfinished(counts))} of ${plural(totalOf(counts), 'task')}`;
  return new CommandFailure(
    `Timed out after ${formatDuration(timeout)} with ${left} unfinished. The work goes on.`,
    EXIT.timeout,
  );
}

/** False if the deadline came first. */
async function waitAndShow(client: Client, awaited: Awaited, deadline: number): Promise<boolean> {
  const over = new AbortController();
  const startedAt = steadyNow();
  const render = async (): Promise<string[]> =>
    renderProgress(await client.read(awaited.progress), steadyNow() - startedAt, process.stderr);
  const waiting = awaited.untilEnded(deadline).then(
    () => true,
    (error) => (error instanceof WaitTimeoutError ? false : Promise.reject(error)),
  );
  const [hasEnded] = await Promise.all([
    waiting.finally(() => over.abort()),
    isTerminal(process.stderr) && animate(process.stderr, render, over.signal),
  ]);
  return hasEnded;
}

async function recordsOf(client: Client, awaited: Awaited): Promise<RecordsById> {
  const records: RecordsById = {};
  for await (const page of awaited.tasks()) {
    const ids = page.map(({ id }) => id);
    for (const record of await readRecords(client, ids)) records[record.id] = record;
  }
  return records;
}

async function judge(awaited: Awaited, total: number): Promise<void> {
  const named: Ended[] = [];
  let count = 0;
  // Failures first, because they are what cancels the others.
  for (const status of ['failed', 'cancelled'] as const) {
    for await (const page of awaited.tasks([status])) {
      named.push(...page.slice(0, MAX_NAMED - named.length));
      count += page.length;
    }
  }
  expectCompleted(named, count, total);
}
