import assert from 'node:assert/strict';
import { serve } from 'taskfork/server';
import { sandbox } from '../support/sandbox.js';
import { answerByPath, startTarget } from '../support/target.js';
import { until } from '../support/until.js';

export const SECRET = 'taskq-secret';
/** Unix seconds that no test lives to see. */
export const LATER = 4_000_000_000;

/** Speaks to a server as a TaskQ client does. */
function clientOf(url) {
  const call = async (method, path, { body, headers, ...query } = {}) => {
    const given = Object.entries({ secret: SECRET, ...query }).filter(([, value]) => value !== undefined);
    const response = await fetch(`${url}${path}?${new URLSearchParams(given)}`, { method, body, headers });
    return { code: response.status, ...(await response.json()) };
  };
  const post = (tasks, query) => call('POST', '/add-http-task', { body: JSON.stringify(tasks), ...query });
  const dataOf = ({ data, ...rest }) => {
    assert.deepEqual(rest, { code: 200, status: true, errors: {} });
    return data;
  };
  return {
    call,
    post,
    /** Resolves to the ids. */
    add: async (tasks, query) => dataOf(await post(tasks, query)).map(({ id }) => id),
    list: async (query) => dataOf(await call('GET', '/list', query)),
  };
}

/** A server in this process, with a home of its own, a client and a target. */
export async function setUp(t, options = {}, answer = answerByPath) {
  let server;
  // Before the sandbox's own clean-up, or the server would start another manager in it.
  t.after(() => server?.close());
  const box = await sandbox(t);
  const target = await startTarget(t, answer);
  const given = typeof options === 'function' ? options({ box, target }) : options;
  server = await serve({ home: box.home, listen: '127.0.0.1:0', secret: SECRET, ...given });
  const task = (path, options, fields) => ({ name: path.slice(1), url: target.url + path, options, ...fields });
  return { box, server, target, task, ...clientOf(server.url) };
}

/** `taskfork serve` as a process, once it has printed its URL. */
export async function startServe(box, args = [], options = undefined) {
  const child = box.startCli(['serve', '--listen', '127.0.0.1:0', ...args], options);
  await until(() => child.output.stdout.includes('\n') || child.exitCode !== null);
  assert.equal(child.exitCode, null, child.output.stderr);
  const url = child.output.stdout.trim();
  return { child, url, ...clientOf(url) };
}
