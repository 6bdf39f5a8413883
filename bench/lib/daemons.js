// The servers that peers need. Each listens on a socket in its box, and ends with the box.
import { mkdirSync } from 'node:fs';
import { startMongod } from '../../test/support/mongod.js';
import { until } from '../../test/support/until.js';
import { outputOf, untilPrinted } from './box.js';
import { benchFile, requireTool } from './tools.js';

/** Resolves to the path of its socket. */
export async function startRedis(box, appendfsync) {
  requireTool('redis-server');
  const socket = box.path('redis.sock');
  // A new title would overwrite the environment by which the box knows its processes.
  const settings = { port: 0, unixsocket: socket, save: '', appendonly: 'yes', appendfsync, 'set-proc-title': 'no' };
  const flags = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  await untilPrinted(box.start('redis-server', flags), /ready to accept connections/i);
  return socket;
}

/** Resolves to a function that runs `pm2`, once its daemon is up. */
export async function startPm2(box) {
  // The last two keep it from asking its makers' server for the latest version.
  const env = { PM2_HOME: box.path('pm2'), PM2_DISCRETE_MODE: 'true', PM2_DISABLE_VERSION_CHECK: 'true' };
  const program = benchFile('node_modules/pm2/bin/pm2');
  const pm2 = (...args) => outputOf(box.start(process.execPath, [program, ...args], { env }));
  await pm2('ping');
  return pm2;
}

/** Resolves to its daemon's `pid`, and a function that runs `pueue`. */
export async function startPueue(box) {
  for (const name of ['pueue', 'pueued']) requireTool(name);
  const folder = box.path('pueue');
  mkdirSync(folder);
  const shared = { pueue_directory: folder, runtime_directory: folder, use_unix_socket: true };
  const env = { PUEUE_CONFIG_PATH: box.write('pueue.yml', JSON.stringify({ shared })) };
  const { pid } = box.start('pueued', [], { env });
  const pueue = (...args) => outputOf(box.start('pueue', args, { env }));
  await until(() => pueue('status').catch(() => false));
  return { pid, pueue };
}

/** Calls `use` with the URL of a new one-node replica set on loopback. */
export async function withMongo(use) {
  requireTool('mongod');
  const server = await startMongod({ replicaSet: true });
  try {
    return await use(server.url);
  } finally {
    await server.close();
  }
}

/** Starts `taskfork serve` on loopback, and resolves to a function that calls a route and gives its reply. */
export async function startServer(box) {
  const secret = crypto.randomUUID();
  const child = box.startCli(['serve', '--listen', '127.0.0.1:0'], { env: { TASKFORK_ADMIN_SECRET: secret } });
  const origin = await untilPrinted(child, /http:\/\/127\.0\.0\.1:\d+/);
  return async (route, body) => {
    const headers = { authorization: `Bearer ${secret}` };
    const response = await fetch(origin + route, {
      headers,
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
    if (!response.ok) throw new Error(`${route} answered ${response.status}: ${await response.text()}`);
    return response.text();
  };
}
