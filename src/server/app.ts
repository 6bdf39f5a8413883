import fastify, { type FastifyInstance } from 'fastify';
import type { TaskManager } from '../task/task-manager.ts';
import { apiRoutes, publicRoutes } from './api/index.ts';
import { requireSecret } from './auth.ts';
import type { Settings } from './options.ts';
import { MAX_BODY_BYTES, Refusal, sendRefusal } from './replies.ts';
import type { Secrets } from './secrets.ts';
import { taskqRoutes } from './taskq/routes.ts';

/** How long a client may take to send one request. */
const REQUEST_TIMEOUT_MS = 5 * 60 * 1000;

/** All the routes, each behind the secret that it needs. */
export function buildApp(manager: TaskManager, { tls, defaults }: Settings, secrets: Secrets): FastifyInstance {
  const app = fastify({
    https: tls,
    bodyLimit: MAX_BODY_BYTES,
    requestTimeout: REQUEST_TIMEOUT_MS,
    frameworkErrors: sendRefusal,
  });
  // Routes add their own, so that no body is parsed for a caller without a secret.
  app.removeAllContentTypeParsers();
  app.setErrorHandler(sendRefusal);
  app.setNotFoundHandler(({ method, url }) => {
    throw new Refusal(404, 'route', `There is no route ${method} ${url.split('?')[0]}. Check the method and the path.`);
  });

  app.register(publicRoutes);
  app.register(async (taskq) => {
    taskq.addHook('onRequest', requireSecret('secret', [secrets.secret, secrets.adminSecret]));
    taskq.register(taskqRoutes, { manager, defaults });
  });
  app.register(async (admin) => {
    admin.addHook('onRequest', requireSecret('admin secret', [secrets.adminSecret]));
    admin.register(apiRoutes, { manager });
  });
  return app;
}
