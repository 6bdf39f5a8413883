import type { FastifyInstance } from 'fastify';
import { InvalidInputError } from '../../common/errors.ts';
import type { TaskManager } from '../../task/task-manager.ts';
import { replyWithError } from './errors.ts';
import { addEventRoute } from './events.ts';
import { addOverviewRoutes } from './overview.ts';
import { addPageRoutes } from './page.ts';
import { addPrometheusRoute } from './prometheus.ts';
import { addTaskRoutes } from './tasks.ts';

/** `/api/*` and `/metrics`. Whoever registers them puts them behind the admin secret. */
export async function apiRoutes(app: FastifyInstance, { manager }: { manager: TaskManager }): Promise<void> {
  app.setErrorHandler(replyWithError);
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'string' }, expectNoBody);
  app.addHook('onRequest', async (_request, reply) => {
    reply.headers({ 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' });
  });

  addTaskRoutes(app, manager);
  addOverviewRoutes(app, manager);
  addEventRoute(app, manager);
  addPrometheusRoute(app, manager);
}

/** `/health`, and the dashboard's files. They hold nothing about any task. */
export async function publicRoutes(app: FastifyInstance): Promise<void> {
  app.get('/health', async () => ({ status: 'ok' }));
  addPageRoutes(app);
}

// Many clients can't POST without some body, so an empty one passes.
async function expectNoBody(_request: unknown, body: string): Promise<void> {
  if (!['', '{}', '[]', 'null'].includes(body.trim())) {
    throw new InvalidInputError('This route takes no body. Put its options in the query string.');
  }
}
