import { Readable } from 'node:stream';
import type { FastifyInstance } from 'fastify';
import { expectKey } from '../../common/expect.ts';
import type { TaskManager } from '../../task/task-manager.ts';
import type { TaskDefaults } from '../options.ts';
import { checkField, success } from '../replies.ts';
import { addOrders } from './adding.ts';
import { parseItems } from './body.ts';
import { busyChannels, expectChannel, expectChannels } from './channels.ts';
import { inEnvelope, listChannel, listChannels } from './listing.ts';
import { readOrder } from './order.ts';
import { clearChannels, removeTask } from './removing.ts';

interface TaskqRequest {
  Querystring: Partial<Record<'channel' | 'collection' | 'id', string | string[]>>;
  Body: Buffer | undefined;
}

/** The four routes of the TaskQ protocol. Whoever registers them puts them behind a secret. */
export async function taskqRoutes(
  app: FastifyInstance,
  { manager, defaults }: { manager: TaskManager; defaults: TaskDefaults },
): Promise<void> {
  const { client } = manager;
  const environment = client.contexts.environment();
  // A body is JSON whatever its Content-Type says, be that missing or malformed.
  app.addHook('onRequest', (request, _reply, done) => {
    request.raw.headers['content-type'] = 'application/json';
    done();
  });
  app.addContentTypeParser('application/json', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));

  app.post<TaskqRequest>('/add-http-task', async ({ query, body }) => {
    const channel = expectChannel(query.channel || query.collection || 'default');
    const orders = parseItems(body).map((item, index) => readOrder(item, index, defaults));
    return success(await addOrders(manager, environment, channel, orders));
  });

  app.delete<TaskqRequest>('/remove-http-task', async ({ query }) => {
    const id = checkField('id', () => expectKey(query.id, 'The id'));
    return success([await removeTask(client, id)]);
  });

  app.delete<TaskqRequest>('/clear', async ({ query }) => {
    const named = query.channel ?? query.collection;
    return success(await clearChannels(client, named === undefined ? undefined : expectChannels(named)));
  });

  app.get<TaskqRequest>('/list', async ({ query: { channel, collection } }, reply) => {
    const data = channel
      ? listChannel(client, expectChannel(channel))
      : listChannels(client, collection ? expectChannels(collection) : await client.read(busyChannels), !collection);
    reply.type('application/json; charset=utf-8').header('cache-control', 'no-store');
    return Readable.from(inEnvelope(data), { objectMode: false });
  });
}
