import type { Command } from 'commander';
import { addExamples } from '../help.ts';
import { wholeNumber } from '../input/values.ts';
import { STATUS_COLORS } from '../output/colors.ts';
import { print, printJson } from '../output/print.ts';
import { renderTable } from '../output/table.ts';
import { managerOf, wantsJson } from '../session.ts';

export function define(command: Command): void {
  command.option('--limit <n>', 'at most this many', wholeNumber('--limit', 1)).action(list);
  addExamples(command, { 'taskfork list --limit 5': 'the five newest tasks' });
}

async function list(options: { limit?: number }, command: Command): Promise<void> {
  const records = await managerOf(command).listTasks(options);
  if (wantsJson(command)) return printJson(records);
  const rows = records.map(({ id, name, status }) => [id, name, { text: status, color: STATUS_COLORS[status] }]);
  print(renderTable([{ title: 'ID' }, { title: 'NAME', minWidth: 12 }, { title: 'STATUS' }], rows).join('\n'));
}
