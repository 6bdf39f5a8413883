// A real MongoDB server for tests: the `mongod` on PATH, or the server at TASKFORK_TEST_MONGO_URL.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { findProgram } from './programs.js';

const externalUrl = process.env.TASKFORK_TEST_MONGO_URL;
const isOnPath = findProgram('mongod') !== undefined;
const FIRST_PORT = 20_000;
const MISSING =
  'needs MongoDB: put mongod on PATH (`micromamba install -c conda-forge mongodb`), or set TASKFORK_TEST_MONGO_URL';

if (!externalUrl && !isOnPath && process.env.CI) throw new Error(`This test ${MISSING}. CI never skips it.`);

/** For a test's `skip` option: the reason, or false if there is a server to use. */
export const skipWithoutMongo = !externalUrl && !isOnPath && MISSING;

/** The same, for tests that stop, restart or reconfigure the server. */
export const skipWithoutOwnMongod =
  skipWithoutMongo || (Boolean(externalUrl) && 'controls the server, so it cannot use TASKFORK_TEST_MONGO_URL');

/**
 * Resolves to `{ url, newUrl(), stop(signal?), start(), restart(signal?), close() }` once the server takes writes.
 * `url` names a database of its own, and each `newUrl()` another. Call `close()` at the end.
 */
export async function startMongod({ replicaSet = false, initiate = replicaSet } = {}) {
  const server = externalUrl ? new ExternalServer() : new OwnServer(await freePort(), replicaSet, initiate);
  await server.start();
  return server;
}

/**
 * A loopback port that nothing listens on, and that no other test takes while this process lives. It is below those
 * that the system hands out, and this process holds the UDP port of the same number as its claim.
 */
export async function freePort() {
  for (let port = FIRST_PORT + (process.pid % 5000); ; port++) {
    const claim = createSocket('udp4').bind(port, '127.0.0.1').unref();
    try {
      await once(claim, 'listening');
      const server = createServer().listen(port, '127.0.0.1');
      await once(server, 'listening');
      await once(server.close(), 'close');
      return port;
    } catch (error) {
      claim.close();
      if (error.code !== 'EADDRINUSE') throw error;
    }
  }
}

export async function withClient(url, use) {
  const { MongoClient } = await import('mongodb');
  const client = await MongoClient.connect(url);
  try {
    return await use(client.db(), client);
  } finally {
    await client.close();
  }
}

const newDatabaseName = () => `taskfork_test_${randomUUID().slice(0, 8)}`;

class ExternalServer {
  #urls = [];
  url = this.newUrl();

  newUrl() {
    const [, server, database, query] = /^(.*?\/\/[^/?]*)\/?([^?]*)\??(.*)$/.exec(externalUrl);
    const options = new URLSearchParams(query);
    // The URL's database is also where its user is looked up.
    if (server.includes('@') && !options.has('authSource')) options.set('authSource', database || 'admin');
    this.#urls.push(`${server}/${newDatabaseName()}?${options}`);
    return this.#urls.at(-1);
  }

  async start() {}

  async close() {
    for (const url of this.#urls) await withClient(url, (database) => database.dropDatabase());
  }
}

class OwnServer {
  #folder = mkdtempSync(join(tmpdir(), 'taskfork-mongod-'));
  #isReplicaSet;
  #initiates;
  #child;
  #kill = () => this.#child?.kill('SIGKILL');

  constructor(port, isReplicaSet, initiates) {
    this.port = port;
    this.#isReplicaSet = isReplicaSet;
    this.#initiates = initiates;
    this.url = this.newUrl();
    process.once('exit', this.#kill);
  }

  newUrl() {
    return `mongodb://127.0.0.1:${this.port}/${newDatabaseName()}`;
  }

  async start() {
    const flags = ['--dbpath', this.#folder, '--port', this.port, '--bind_ip', '127.0.0.1', '--nounixsocket'];
    // A transaction must fit a fifth of the cache, and the tests' largest takes 50 MB.
    flags.push('--wiredTigerCacheSizeGB', '1', '--setParameter', 'enableTestCommands=1');
    flags.push('--setParameter', 'diagnosticDataCollectionEnabled=false');
    if (this.#isReplicaSet) {
      flags.push('--replSet', 'taskfork', '--setParameter', 'shutdownTimeoutMillisForSignaledShutdown=0');
    }
    this.#child = spawn('mongod', flags, { stdio: ['ignore', 'pipe', 'inherit'] });
    await untilListening(this.#child);
    if (this.#initiates) await this.#becomePrimary();
  }

  async stop(signal = 'SIGTERM') {
    const child = this.#child;
    if (child.kill(signal)) await once(child, 'exit');
  }

  async restart(signal) {
    await this.stop(signal);
    await this.start();
  }

  async close() {
    await this.stop('SIGKILL');
    process.off('exit', this.#kill);
    rmSync(this.#folder, { recursive: true, force: true });
  }

  #becomePrimary() {
    return withClient(`mongodb://127.0.0.1:${this.port}/admin?directConnection=true`, async (admin) => {
      const replSetInitiate = { _id: 'taskfork', members: [{ _id: 0, host: `127.0.0.1:${this.port}` }] };
      await admin.command({ replSetInitiate }).catch((error) => {
        if (error.codeName !== 'AlreadyInitialized') throw error;
      });
      while (!(await admin.command({ hello: 1 })).isWritablePrimary) await sleep(25);
    });
  }
}

function untilListening(child) {
  return new Promise((resolve, reject) => {
    const problems = [];
    createInterface(child.stdout).on('line', (line) => {
      if (line.includes('Waiting for connections')) resolve();
      if (/"s":"[EF]"/.test(line)) problems.push(line);
    });
    child.on('error', reject);
    child.on('close', (code) => reject(new Error(`mongod exited with ${code}:\n${problems.join('\n')}`)));
  });
}
