// What goes on the wire: the first request of an attempt, and the one that follows a redirect.
import { unescape as decodeLeniently } from 'node:querystring';
import type { HttpWork } from '../work/reference.ts';

export interface Outgoing {
  url: URL;
  method: string;
  /** Names and values by turns. */
  headers: string[];
  body: string | undefined;
}

export interface Hop extends Outgoing {
  /** The task's own headers, for as long as every request has gone to its own origin. */
  taskHeaders: Record<string, string>;
  idempotencyKey: string;
}

/** These describe a connection or its framing, which are ours to manage. */
const NOT_PASSED_ON = new Set(['connection', 'content-length', 'expect', 'keep-alive', 'transfer-encoding', 'upgrade']);
const REDIRECTS = [301, 302, 303, 307, 308];

export function firstHop(work: HttpWork, data: string | undefined, idempotencyKey: string): Hop {
  const url = new URL(work.url);
  const taskHeaders = url.username || url.password ? { Authorization: basicAuth(url), ...work.headers } : work.headers;
  const body = work.method === 'HEAD' ? undefined : data;
  return withHeaders({ url, method: work.method, body, taskHeaders, idempotencyKey });
}

/** Where an answer sends the request on to, unless it is no redirect or not one to an HTTP URL. */
export function nextHop(hop: Hop, status: number, location: string | undefined): Hop | undefined {
  if (!REDIRECTS.includes(status) || !location) return undefined;
  // Header values arrive as Latin-1, and servers put UTF-8 into this one.
  const url = URL.parse(Buffer.from(location, 'latin1').toString(), hop.url.href);
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') return undefined;

  // As in browsers.
  const becomesGet = status === 303 ? hop.method !== 'HEAD' : status < 303 && hop.method === 'POST';
  return withHeaders({
    ...hop,
    ...(becomesGet && { method: 'GET', body: undefined }),
    url,
    taskHeaders: url.origin === hop.url.origin ? hop.taskHeaders : {},
  });
}

function withHeaders(hop: Omit<Hop, 'headers'>): Hop {
  const byName = new Map<string, string[]>();
  const set = (name: string, value: string): unknown => byName.set(name.toLowerCase(), [name, value]);
  set('User-Agent', 'taskfork');
  set('Idempotency-Key', hop.idempotencyKey);
  set('Content-Type', 'application/json');
  for (const [name, value] of Object.entries(hop.taskHeaders)) set(name, value);
  // Some servers refuse a type with no body.
  if (hop.body === undefined) byName.delete('content-type');

  const headers: string[] = [];
  for (const [name, header] of byName) if (!NOT_PASSED_ON.has(name)) headers.push(...header);
  return { ...hop, headers };
}

function basicAuth({ username, password }: URL): string {
  return `Basic ${Buffer.from(decodeLeniently(`${username}:${password}`)).toString('base64')}`;
}
