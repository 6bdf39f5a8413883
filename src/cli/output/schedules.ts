import { formatDuration } from '../../common/format-duration.ts';
import { maskPasswords } from '../../common/mask.ts';
import type { RunSummary, ScheduledRun, ScheduleSummary } from '../../schedule/overview.ts';
import type { ScheduleDetails } from '../../schedule/reporting.ts';
import { paint, STATUS_COLORS } from './colors.ts';
import { formatRelative, formatTime, plural } from './format.ts';
import { type Cell, type Column, renderFields, renderTable } from './table.ts';
import { truncate } from './text.ts';

const MAX_OUTCOME_WIDTH = 200;
const OUTCOME_COLUMNS: Column[] = [{ title: 'STATUS' }, { title: 'TOOK', alignRight: true }];

export function renderSchedules(schedules: ScheduleSummary[]): string[] {
  const columns: Column[] = [
    { title: 'IDENTIFIER' },
    { title: 'LABEL', minWidth: 8, isOptional: true },
    { title: 'CRON' },
    { title: 'HANDLER', minWidth: 12 },
    { title: 'PREVIOUS' },
    ...OUTCOME_COLUMNS,
    { title: 'NEXT' },
  ];
  const rows = schedules.map(({ identifier, label, cronExpression, handler, previousRun, nextRun }) => [
    ...[identifier, label ?? '', cronExpression ?? 'once', handler],
    ...(previousRun ? runCells(previousRun) : ['-', '-', '-']),
    nextRun === null ? '-' : formatTime(nextRun),
  ]);
  return renderTable(columns, rows);
}

export function renderRuns(runs: ScheduledRun[]): string[] {
  const columns: Column[] = [
    ...[{ title: 'ID' }, { title: 'IDENTIFIER' }, { title: 'STARTED' }, ...OUTCOME_COLUMNS],
    { title: 'RESULT', minWidth: 12, isOptional: true },
  ];
  return renderTable(
    columns,
    runs.map((run) => [run.id, run.identifier, ...runCells(run), truncate(outcomeOf(run), MAX_OUTCOME_WIDTH)]),
  );
}

export function renderDetails(details: ScheduleDetails): string[] {
  const { workload, firstExecution, lastExecution, retry, timeout, nextRuns, runs } = details;
  const fields = renderFields({
    identifier: details.identifier,
    label: details.label,
    description: details.description?.trim(),
    file: details.file,
    state: details.removed ? 'no longer in the file' : details.started ? 'started' : 'not started',
    handler: details.handler,
    workload: workload !== null && maskPasswords(JSON.stringify(workload)),
    cron: details.cronExpression ?? 'once',
    timezone: details.timezone,
    first: firstExecution !== null && formatTime(firstExecution),
    last: lastExecution !== null && formatTime(lastExecution),
    missed: details.missed,
    retry: retry && `${plural(retry.attempts, 'attempt')}, the second after ${formatDuration(retry.delay)}`,
    timeout: timeout !== null && formatDuration(timeout),
    lock: details.lock,
    priority: String(details.priority),
    group: details.group,
    env: details.env.join(', '),
    envFile: details.envFile,
  });
  const times = nextRuns.map((time) => `${formatTime(time)}  ${formatRelative(time)}`);
  return [...fields, ...section('Next runs', times), ...section('Kept runs', runs.length > 0 ? renderRuns(runs) : [])];
}

function section(title: string, lines: string[]): string[] {
  return ['', paint('bold', title), ...(lines.length > 0 ? lines : ['none'])];
}

function runCells({ runAt, startedAt, status, executionTime }: RunSummary): Cell[] {
  const took = executionTime === null ? '-' : formatDuration(executionTime);
  return [formatTime(startedAt ?? runAt), { text: status, color: STATUS_COLORS[status] }, took];
}

function outcomeOf({ result, error }: ScheduledRun): string {
  return error?.message ?? (result === null ? '' : maskPasswords(JSON.stringify(result)));
}
