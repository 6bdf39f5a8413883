import { formatDuration } from '../../common/format-duration.ts';
import { isFinal } from '../../common/types.ts';
import type { StatusRecord } from '../../queue/status-record.ts';
import { STATUS_COLORS } from '../output/colors.ts';
import { formatBar, formatRelative } from '../output/format.ts';
import { type Cell, type Column, renderTable } from '../output/table.ts';
import { formatWork } from './describe.ts';

const COLUMNS: Column[] = [
  { title: 'ID' },
  { title: 'NAME', minWidth: 10 },
  { title: 'STATUS' },
  { title: 'PROGRESS', minWidth: 15, isOptional: true },
  { title: 'TIME', alignRight: true, isOptional: true },
  { title: 'ADDED', alignRight: true, dropOrder: 1 },
  { title: 'GROUP', minWidth: 8, isOptional: true, dropOrder: 2 },
  { title: 'RUNS', minWidth: 14 },
];

export function renderTasks(records: readonly StatusRecord[], stream?: NodeJS.WriteStream): string[] {
  const rows = records.map((record): Cell[] => [
    record.id,
    record.name,
    { text: record.status, color: STATUS_COLORS[record.status] },
    progressOf(record),
    runningTimeOf(record),
    formatRelative(record.createdAt),
    record.group ?? '',
    { text: formatWork(record.work), color: 'dim' },
  ]);
  return renderTable(COLUMNS, rows, stream);
}

/** The one thing most worth knowing beside the status. */
function progressOf(record: StatusRecord): Cell {
  const { status, percent, attempts, maxAttempts, runAt, signal, exitCode, error, waitingFor } = record;
  const due = runAt > Date.now() ? formatRelative(runAt) : undefined;
  if (status === 'pending') return { text: due ?? (waitingFor ? `awaits ${briefly(waitingFor)}` : ''), color: 'dim' };
  if (status === 'retrying') return `try ${attempts + 1}/${maxAttempts} ${due ?? ''}`.trimEnd();
  if (status === 'failed')
    return (error?.name === 'TimeoutError' && 'timed out') || signal || failureOf(exitCode, error);
  if (percent !== null) return { text: formatBar(percent), color: STATUS_COLORS[status] };
  return status === 'processing' && attempts > 1 ? `try ${attempts}/${maxAttempts}` : '';
}

function failureOf(exitCode: number | null, error: StatusRecord['error']): string {
  return exitCode ? `exit ${exitCode}` : (error?.name ?? '');
}

const BRIEF_REASONS = { 'the tasks': 'others', 'the lock': 'a lock', 'the paused': 'resume', 'a free slot': 'a slot' };

function briefly(reason: string): string {
  return Object.entries(BRIEF_REASONS).find(([start]) => reason.startsWith(start))?.[1] ?? 'its start';
}

export function runningTimeOf({ status, startedAt, executionTime }: StatusRecord): string {
  if (isFinal(status)) return executionTime === null ? '' : formatDuration(executionTime);
  return status === 'processing' && startedAt !== null ? formatDuration(Date.now() - startedAt) : '';
}
