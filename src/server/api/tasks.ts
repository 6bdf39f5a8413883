import type { FastifyInstance, FastifyRequest } from 'fastify';
import { type ListOptions, selectListed } from '../../client/listing.ts';
import { InvalidInputError } from '../../common/errors.ts';
import type { Status } from '../../common/types.ts';
import type { TaskHandler } from '../../handler/handler.ts';
import { DEFAULT_READ_BYTES } from '../../handler/read-log.ts';
import { type StatusRecord, statusRecordsOf } from '../../queue/status-record.ts';
import type { TaskManager } from '../../task/task-manager.ts';
import { ConflictError } from './errors.ts';
import { readLogEnd } from './log-end.ts';
import { oneOf, pageSize, readQuery, wholeNumber } from './query.ts';

type TaskRequest = FastifyRequest<{ Params: { id: string } }>;

const LOG_BYTES = { min: 1, max: DEFAULT_READ_BYTES };
const DEFAULT_END_BYTES = 64 * 1024;

export function addTaskRoutes(app: FastifyInstance, manager: TaskManager): void {
  async function withHandler<T>({ params }: TaskRequest, read: (handler: TaskHandler) => Promise<T>): Promise<T> {
    const handler = await manager.attach(params.id);
    try {
      return await read(handler);
    } finally {
      await handler.close();
    }
  }

  app.get('/api/tasks', async (request) => {
    const query = readQuery(request, ['status', 'group', 'batch', 'name', 'limit', 'before', 'brief']);
    const { status, limit, brief = 'false', ...filter } = query;
    const statuses = status?.toLowerCase().split(',') as Status[] | undefined;
    const options = { ...filter, status: statuses, limit: pageSize(limit) };
    const isBrief = oneOf('brief', brief, ['true', 'false']) === 'true';
    return isBrief ? listBriefly(manager, options) : manager.listTasks(options);
  });

  app.get('/api/tasks/:id', async (request: TaskRequest) => manager.getTaskStatus(request.params.id));

  app.get('/api/tasks/:id/values', async (request: TaskRequest) => withHandler(request, async (task) => task.get()));

  app.get('/api/tasks/:id/log', async (request: TaskRequest) => {
    const query = readQuery(request, ['offset', 'maxBytes']);
    const offset = wholeNumber('offset', query.offset) ?? 0;
    const maxBytes = wholeNumber('maxBytes', query.maxBytes, LOG_BYTES);
    return withHandler(request, (handler) => handler.readLog(offset, maxBytes));
  });

  app.get('/api/tasks/:id/log/end', async (request: TaskRequest) => {
    const query = readQuery(request, ['offset', 'maxBytes']);
    const offset = wholeNumber('offset', query.offset) ?? 0;
    const maxBytes = wholeNumber('maxBytes', query.maxBytes, LOG_BYTES) ?? DEFAULT_END_BYTES;
    return withHandler(request, (handler) => readLogEnd(handler, offset, maxBytes));
  });

  app.post('/api/tasks/:id/cancel', async (request: TaskRequest) => {
    const { signal, grace } = readQuery(request, ['signal', 'grace']);
    const options = { signal: signal as NodeJS.Signals | undefined, grace: wholeNumber('grace', grace) };
    return { cancelled: await manager.cancelTask(request.params.id, options) };
  });

  app.post('/api/tasks/:id/retry', async (request: TaskRequest) => {
    readQuery(request, []);
    await manager.retryTask(request.params.id).catch((error) => {
      throw error instanceof InvalidInputError ? new ConflictError(error.message) : error;
    });
    return manager.getTaskStatus(request.params.id);
  });
}

/** Without results and earlier attempts, which can be megabytes a task. */
function listBriefly({ client }: TaskManager, options: ListOptions): Promise<StatusRecord[]> {
  const select = selectListed(options);
  return client.read(function* (tx) {
    const tasks = (yield* select(tx)).map((task) => ({ ...task, result: undefined, earlier: undefined }));
    return yield* statusRecordsOf(tx, tasks);
  });
}
