import type { FastifyInstance } from 'fastify';
import { type GroupSummary, listGroups, type Metrics } from '../../client/metrics.ts';
import { type Counts, countUnfinished } from '../../queue/records.ts';
import type { TaskManager } from '../../task/task-manager.ts';

type Labels = Record<string, string>;
type Sample = [value: number, labels?: Labels];

const MAX_GROUPS = 10_000;

export function addPrometheusRoute(app: FastifyInstance, manager: TaskManager): void {
  app.get('/metrics', async (_request, reply) => {
    const groups = await listGroups(manager.client, { limit: MAX_GROUPS });
    const families = [...queueFamilies(await manager.getMetrics()), ...groupFamilies(groups.filter(isWorthReporting))];
    return reply.type('text/plain; version=0.0.4; charset=utf-8').send(families.join(''));
  });
}

// Every label value is a time series for Prometheus to keep, and most groups are used once.
function isWorthReporting({ concurrency, paused, current }: GroupSummary): boolean {
  return concurrency !== null || paused || countUnfinished(current) > 0;
}

function queueFamilies(metrics: Metrics): string[] {
  const { completedTasks: completed, failedTasks: failed, cancelledTasks: cancelled } = metrics;
  const seconds = Math.round(metrics.averageExecutionTime * completed) / 1000;
  return [
    family('tasks', 'Stored tasks, by status.', byStatus(metrics.current)),
    family('tasks_submitted_total', 'Tasks submitted.', [[metrics.totalTasks]]),
    family('tasks_finished_total', 'Tasks finished, by status.', byStatus({ completed, failed, cancelled })),
    family('tasks_retried_total', 'Tasks retried at least once.', [[metrics.retriedTasks]]),
    family('execution_seconds_total', 'Time that completed tasks ran for.', [[seconds]]),
    family('concurrency', 'Slots of the manager.', [[metrics.concurrency]]),
    family('paused', 'Whether the queue is paused.', [[Number(metrics.paused)]]),
  ];
}

function groupFamilies(groups: GroupSummary[]): string[] {
  const counts = groups.flatMap(({ name, current }) => byStatus(current, { group: name }));
  const limits = groups.flatMap(({ name, concurrency }): Sample[] =>
    concurrency === null ? [] : [[concurrency, { group: name }]],
  );
  const pauses = groups.map(({ name, paused }): Sample => [Number(paused), { group: name }]);
  return [
    family('group_tasks', 'Stored tasks of a group, by status.', counts),
    family('group_concurrency', 'Slots of a group that has its own.', limits),
    family('group_paused', 'Whether a group is paused.', pauses),
  ];
}

function byStatus(counts: Partial<Counts>, labels?: Labels): Sample[] {
  return Object.entries(counts).map(([status, count]) => [count, { ...labels, status }]);
}

function family(suffix: string, help: string, samples: Sample[]): string {
  const name = `taskfork_${suffix}`;
  const type = name.endsWith('_total') ? 'counter' : 'gauge';
  const lines = samples.map(([value, labels]) => `${name}${labels ? formatLabels(labels) : ''} ${value}\n`);
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${lines.join('')}`;
}

function formatLabels(labels: Labels): string {
  const escaped = (text: string): string => text.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n');
  const pairs = Object.entries(labels).map(([name, value]) => `${name}="${escaped(value)}"`);
  return `{${pairs.join(',')}}`;
}
