import type { Command } from 'commander';
import { sleep } from '../../common/alarm.ts';
import type { Status } from '../../common/types.ts';
import type { StatusRecord } from '../../queue/status-record.ts';
import type { TaskManager } from '../../task/task-manager.ts';
import { addExamples } from '../help.ts';
import { selectStatuses } from '../input/statuses.ts';
import { commaList, wholeNumber } from '../input/values.ts';
import { isTerminal } from '../output/colors.ts';
import { plural } from '../output/format.ts';
import { animate, roomOn } from '../output/live.ts';
import { note, print, printJson, printJsonLine } from '../output/print.ts';
import { managerOf, wantsJson } from '../session.ts';
import { resolveId } from '../tasks/resolve.ts';
import { renderTasks } from '../tasks/task-table.ts';

const DEFAULT_LIMIT = 100;
const LIMIT_ON_TERMINAL = 20;
const PIPED_WATCH_MS = 1000;

interface Flags {
  status?: string[];
  group?: string;
  name?: string;
  before?: string;
  limit?: number;
  watch?: boolean;
}

type Filter = Pick<Flags, 'group' | 'name' | 'before'> & { status?: Status[] };

export function define(command: Command): void {
  const parseLimit = (text: string): number => (text === 'all' ? Infinity : wholeNumber('--limit', 1)(text));
  command
    .option('--status <statuses>', 'only these, as a comma list; ~completed means all but that', commaList)
    .option('--group <group>', 'only this group')
    .option('--name <name>', 'only tasks with this name')
    .option('--before <id>', 'only tasks that were added before this one')
    .option(
      '--limit <n>',
      `at most this many, or "all" (default: ${LIMIT_ON_TERMINAL} on a terminal, else ${DEFAULT_LIMIT})`,
      parseLimit,
    )
    .option('-w, --watch', 'keep it current until Ctrl-C; with --json, print each change as a line')
    .action(list);
  addExamples(command, {
    'taskfork list --status pending,processing --watch': 'watch what is left to do',
    'taskfork list --status failed --limit all --json': 'every failed task, for a script',
  });
}

async function list({ status, group, name, before, limit, watch }: Flags, command: Command): Promise<void> {
  const manager = managerOf(command);
  const filter = {
    group,
    name,
    status: status && selectStatuses(status),
    before: before && (await resolveId(manager.client, before)),
  };
  if (watch) return wantsJson(command) ? printChanges(manager, filter) : watchTable(manager, filter, limit);

  const isForEyes = process.stdout.isTTY && !wantsJson(command);
  const { records, remark } = await readPage(manager, filter, limit ?? (isForEyes ? LIMIT_ON_TERMINAL : DEFAULT_LIMIT));
  if (wantsJson(command)) printJson(records);
  else if (records.length > 0) print(renderTasks(records).join('\n'));
  if (remark && (records.length > 0 || !wantsJson(command))) note(remark);
}

/** The remark says if there is nothing to show, or more. */
async function readPage(
  manager: TaskManager,
  filter: Filter,
  limit: number,
): Promise<{ records: StatusRecord[]; remark?: string }> {
  const records = await manager.listTasks({ ...filter, limit: limit + 1 });
  if (records.length > limit) {
    const remark = `Cut short at the newest ${plural(limit, 'task')}. Use --limit or --status for more.`;
    return { records: records.slice(0, limit), remark };
  }
  if (records.length > 0) return { records };
  const isFiltered = Object.values(filter).some((value) => value !== undefined);
  return {
    records,
    remark: isFiltered ? 'No task matches.' : 'No tasks yet. Start one with: taskfork run -- <command>',
  };
}

async function watchTable(manager: TaskManager, filter: Filter, limit = DEFAULT_LIMIT): Promise<void> {
  const render = async (rows: number): Promise<string[]> => {
    const { records, remark } = await readPage(manager, filter, Math.max(Math.min(limit, rows), 1));
    return [...(records.length > 0 ? renderTasks(records) : []), ...(remark ? [remark] : [])];
  };
  if (isTerminal(process.stdout)) return animate(process.stdout, () => render(roomOn(process.stdout) - 2));
  for (let shown = ''; ; await sleep(PIPED_WATCH_MS)) {
    const table = (await render(limit)).join('\n');
    if (table !== shown) print(`${table}\n`);
    shown = table;
  }
}

async function printChanges(manager: TaskManager, { status, group, name }: Filter): Promise<void> {
  for await (const record of manager.events()) {
    const isOfStatus = status?.includes(record.status) ?? true;
    if (isOfStatus && record.group === (group ?? record.group) && record.name === (name ?? record.name)) {
      await printJsonLine(record);
    }
  }
}
