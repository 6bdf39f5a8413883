import type { FastifyInstance, FastifyRequest } from 'fastify';
import { listGroups } from '../../client/metrics.ts';
import { listAllSchedules } from '../../schedule/overview.ts';
import type { TaskManager } from '../../task/task-manager.ts';
import { FinishedCounter } from './finished.ts';
import { oneOf, pageSize, readQuery } from './query.ts';
import { SPAN_NAMES, type SpanName } from './spans.ts';
import { readTimeline } from './timeline.ts';

/** The routes about the queue as a whole. */
export function addOverviewRoutes(app: FastifyInstance, manager: TaskManager): void {
  const { client } = manager;
  const finished = new FinishedCounter(client);
  app.addHook('onReady', () => finished.start());
  app.addHook('preClose', () => finished.stop());

  app.get('/api/metrics', async () => manager.getMetrics());
  app.get('/api/schedules', async () => listAllSchedules(client));
  app.get('/api/finished', async (request) => finished.read(spanOf(request)));
  app.get('/api/timeline', async (request) => readTimeline(client, spanOf(request)));

  app.get('/api/groups', async (request) => {
    const { after, limit } = readQuery(request, ['after', 'limit']);
    return listGroups(client, { after, limit: pageSize(limit) });
  });
}

function spanOf(request: FastifyRequest): SpanName {
  return oneOf('span', readQuery(request, ['span']).span ?? '1h', SPAN_NAMES);
}
