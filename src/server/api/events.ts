import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import type { FastifyInstance } from 'fastify';
import { followChanges } from '../../client/events.ts';
import type { StatusRecord } from '../../queue/status-record.ts';
import type { TaskManager } from '../../task/task-manager.ts';

const HEARTBEAT_MS = 15_000;
/** Well within the time that the queue keeps changes for a reader, so that a stream ends rather than skips some. */
const STALLED_AFTER_MS = 60_000;

const HEADERS = {
  'content-type': 'text/event-stream; charset=utf-8',
  'cache-control': 'no-store',
  connection: 'close',
  // Or nginx would hold events back.
  'x-accel-buffering': 'no',
};

/** Server-sent events, one for each change of a task. */
export function addEventRoute(app: FastifyInstance, { client }: TaskManager): void {
  const streams = new Map<AbortController, Promise<void>>();

  app.get('/api/events', { exposeHeadRoute: false }, async (_request, reply) => {
    const ending = new AbortController();
    reply.raw.on('close', () => ending.abort());
    if (reply.raw.destroyed) ending.abort();
    const changes = followChanges(client, ending.signal);
    // The headers promise that no later change is missed.
    const streaming = changes.started.then(() => stream(changes, reply.hijack().raw, ending.signal));
    streams.set(ending, streaming);
    await streaming.finally(() => streams.delete(ending));
  });

  app.addHook('preClose', async () => {
    for (const ending of streams.keys()) ending.abort();
    await Promise.allSettled(streams.values());
  });
}

async function stream(
  changes: AsyncIterable<StatusRecord>,
  response: ServerResponse,
  signal: AbortSignal,
): Promise<void> {
  response.writeHead(200, HEADERS).write(': connected\n\n');
  const heartbeat = setInterval(() => response.writableNeedDrain || response.write(':\n\n'), HEARTBEAT_MS);
  const end = (): void => {
    clearInterval(heartbeat);
    response.end();
  };
  // The loop ends only once it could write to the queue, and a closing server would cut the stream off meanwhile.
  signal.addEventListener('abort', end);
  try {
    for await (const record of changes) {
      if (signal.aborted) break;
      // What a slow reader has yet to get stays in the queue, not in memory.
      if (!response.write(`data: ${JSON.stringify(record)}\n\n`)) await drained(response, signal);
    }
    end();
  } catch {
    // The status is sent already, so a broken connection is the only way left to say that something is amiss.
    response.destroy();
    clearInterval(heartbeat);
  }
}

async function drained(response: ServerResponse, signal: AbortSignal): Promise<void> {
  const timer = setTimeout(() => response.destroy(), STALLED_AFTER_MS);
  await once(response, 'drain', { signal }).finally(() => clearTimeout(timer));
}
