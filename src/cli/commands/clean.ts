import type { Command } from 'commander';
import { cleanTasks } from '../../client/cleaning.ts';
import { InvalidInputError } from '../../common/errors.ts';
import { isFinal } from '../../common/types.ts';
import type { StatusRecord } from '../../queue/status-record.ts';
import { addExamples } from '../help.ts';
import { selectStatuses } from '../input/statuses.ts';
import { commaList, pastTime } from '../input/values.ts';
import { plural } from '../output/format.ts';
import { note, print, printJson } from '../output/print.ts';
import { escapeLines } from '../output/text.ts';
import { managerOf, wantsJson } from '../session.ts';
import { renderTasks } from '../tasks/task-table.ts';

interface Flags {
  task?: string;
  status?: string[];
  before?: number;
  dry?: boolean;
  force?: boolean;
  verbose?: boolean;
}

export function define(command: Command): void {
  command
    .description('Remove finished tasks, with their logs and values. An unfinished task is never removed.')
    .option('--task <name>', 'only tasks with this name')
    .option('--status <statuses>', 'only these, as a comma list; ~completed means all but that', commaList)
    .option(
      '--before <date or age>',
      'only tasks that ended before then, such as 2030-05-17 or 7d',
      pastTime('--before'),
    )
    .option('--dry', 'only count them')
    .option('--force', 'also those whose handler fails or is gone, leaving behind what it stored')
    .option('-v, --verbose', 'show them')
    .action(clean);
  addExamples(command, {
    'taskfork clean --before 7d': 'all that ended over a week ago',
    "taskfork clean --status '~failed' --dry --verbose": 'see what would go if the failed tasks stay',
  });
}

async function clean({ task, status, before, dry, force, verbose }: Flags, command: Command): Promise<void> {
  const statuses = status && selectStatuses(status);
  if (statuses && !statuses.some(isFinal)) {
    throw new InvalidInputError('Only completed, failed and cancelled tasks can be removed. Cancel the others first.');
  }
  const shown: StatusRecord[] = [];
  let count = 0;
  const options = { name: task, status: statuses, before, dry, force };
  for await (const page of cleanTasks(managerOf(command).client, options, (text) => note(escapeLines(text)))) {
    count += page.length;
    if (verbose || wantsJson(command)) shown.push(...page);
  }
  if (wantsJson(command)) printJson(shown);
  else if (shown.length > 0) print(renderTasks(shown).join('\n'));
  note(`${dry ? 'Would remove' : 'Removed'} ${plural(count, 'task')}.`);
}
