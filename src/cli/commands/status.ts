import type { Command } from 'commander';
import type { ErrorRecord } from '../../common/error-record.ts';
import { messageOf } from '../../common/errors.ts';
import { formatDuration } from '../../common/format-duration.ts';
import { maskPasswords } from '../../common/mask.ts';
import type { Handler } from '../../handler/handler.ts';
import type { AttemptSummary, StatusRecord } from '../../queue/status-record.ts';
import { addExamples } from '../help.ts';
import { offsetOfLastLines } from '../log/last-lines.ts';
import { piecesSoFar } from '../log/show.ts';
import { paint, STATUS_COLORS } from '../output/colors.ts';
import { formatBar, formatRelative, formatTime } from '../output/format.ts';
import { note, print, printJson } from '../output/print.ts';
import { type Cell, renderFields, renderTable } from '../output/table.ts';
import { escapeLines, escapeText } from '../output/text.ts';
import { managerOf, wantsJson } from '../session.ts';
import { firstLine, formatWork } from '../tasks/describe.ts';
import { resolveId } from '../tasks/resolve.ts';
import { runningTimeOf } from '../tasks/task-table.ts';

const LOG_LINES = 10;
const LOG_BYTES = 4096;
const JSON_LENGTH = 300;
// biome-ignore lint/suspicious/noControlCharactersInRegex: it matches a terminal's colour codes.
const COLOR_CODE = /\x1b\[[\d;]*[mK]/g;

export function define(command: Command): void {
  command.argument('<id>', 'an id, the start of one, or a name').action(status);
  addExamples(command, {
    'taskfork status backup': 'the newest task named backup',
    'taskfork status k3f9 --json': 'the whole record of the task whose id starts with k3f9',
  });
}

async function status(reference: string, _flags: object, command: Command): Promise<void> {
  const manager = managerOf(command);
  const record = await manager.getTaskStatus(await resolveId(manager.client, reference));
  if (wantsJson(command)) return printJson(record);

  print(renderRecord(record).join('\n'));
  printSection('Attempts', record.history.length > 0 ? renderAttempts(record.history) : []);
  printSection('Error', record.error ? renderError(record.error) : []);
  try {
    printSection('End of the log', await lastLines(await manager.attach(record.id)));
  } catch (error) {
    note(`\nThe log can't be read: ${escapeText(maskPasswords(messageOf(error)))}`);
  }
}

function printSection(title: string, lines: string[]): void {
  if (lines.length > 0) print(['', paint('bold', title), ...lines].join('\n'));
}

function renderRecord(record: StatusRecord): string[] {
  const { status, percent, repeat, runAt } = record;
  const when = (time: number | null): string | null =>
    time === null ? null : `${formatTime(time)} (${formatRelative(time)})`;
  return renderFields({
    Id: record.id,
    Name: record.name,
    Status: { text: status, color: STATUS_COLORS[status] },
    'Waits for': record.waitingFor,
    Progress: percent !== null && formatBar(percent, 20),
    Runs: formatWork(record.work),
    Directory: record.cwd,
    Params: preview(record.params),
    Group: record.group,
    Batch: record.batch,
    Priority: String(record.priority),
    Attempts: `${record.attempts} of ${record.maxAttempts}`,
    Repeats:
      repeat &&
      `every ${formatDuration(repeat.every)}, ${repeat.done}${repeat.times ? ` of ${repeat.times}` : ''} done`,
    Added: when(record.createdAt),
    Due: record.waitingFor !== null && runAt > Date.now() && when(runAt),
    Started: when(record.startedAt),
    Ended: when(record.completedAt),
    Time: runningTimeOf(record),
    Result: preview(record.result),
    Warning: record.warning !== null && { text: record.warning, color: 'yellow' },
  });
}

function preview(value: unknown): string | null {
  if (value === null || value === undefined) return null;
  const json = maskPasswords(JSON.stringify(value));
  return json.length > JSON_LENGTH ? `${json.slice(0, JSON_LENGTH)}… (--json has it all)` : json;
}

function renderAttempts(history: AttemptSummary[]): string[] {
  const rows = history.map(({ startedAt, endedAt, pid, host, error }): Cell[] => [
    formatTime(startedAt),
    formatDuration((endedAt ?? Date.now()) - startedAt),
    `pid ${pid} on ${host}`,
    error ? { text: firstLine(error.message), color: 'red' } : endedAt === null ? 'processing' : 'completed',
  ]);
  return renderTable([{}, { alignRight: true }, { minWidth: 16 }, { minWidth: 24 }], rows);
}

function renderError({ name, message, stack, cause }: ErrorRecord): string[] {
  const frames = stack?.split('\n').filter((line) => /^\s+at /.test(line) && !/[ (]taskfork:/.test(line)) ?? [];
  return [
    escapeLines(`${name}: ${message}`),
    ...frames.map((frame) => paint('dim', escapeText(frame))),
    ...(cause ? renderError({ ...cause, name: `Caused by ${cause.name}` }) : []),
  ];
}

/** As they would have been left on a screen, without their colours. */
async function lastLines(handler: Handler): Promise<string[]> {
  const pieces: Buffer[] = [];
  for await (const bytes of piecesSoFar(handler, await offsetOfLastLines(handler, LOG_LINES, LOG_BYTES)))
    pieces.push(bytes);
  const text = maskPasswords(Buffer.concat(pieces).toString()).replace(COLOR_CODE, '').trimEnd();
  const lines = text ? text.split('\n').slice(-LOG_LINES) : [];
  return lines.map((line) => escapeLines(line.trimEnd().split('\r').at(-1) as string));
}
