// Runs the test files under the given paths, or all of them. Tests of behaviour run again on a MongoDB queue.
// TASKFORK_TEST_QUEUE=sqlite or =mongo runs only that pass.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';

const FLAGS = ['--import=tsx', '--test', '--test-reporter=spec', '--test-concurrency=2', '--test-timeout=600000'];
const ON_BOTH_QUEUES = /(^|\/)test\/(manager\/|task\/|worker\/(endings|hooks|reuse))/;

const filesIn = (path) =>
  path.endsWith('.js')
    ? [path]
    : readdirSync(path, { recursive: true })
        .filter((name) => name.endsWith('.test.js'))
        .map((name) => join(path, name));

async function passes(files, variables) {
  const env = { ...process.env, ...variables };
  const [code] = await once(spawn(process.execPath, [...FLAGS, ...files], { env, stdio: 'inherit' }), 'exit');
  return code === 0;
}

async function passesOnMongo(files) {
  if (files.length === 0) return true;
  const { skipWithoutMongo, startMongod } = await import('../test/support/mongod.js');
  console.log(`\nOn a MongoDB queue${skipWithoutMongo ? `: skipped, because it ${skipWithoutMongo}` : ''}\n`);
  if (skipWithoutMongo) return true;
  const server = await startMongod({ replicaSet: true });
  const variables = { TASKFORK_TEST_QUEUE: 'mongo', TASKFORK_TEST_MONGO_URL: server.url };
  return passes(files, variables).finally(() => server.close());
}

const files = (process.argv.length > 2 ? process.argv.slice(2) : ['test']).flatMap(filesIn).sort();
const only = process.env.TASKFORK_TEST_QUEUE;
const results = [
  only === 'mongo' || (await passes(files)),
  only === 'sqlite' || (await passesOnMongo(only ? files : files.filter((file) => ON_BOTH_QUEUES.test(file)))),
];
process.exitCode = results.every(Boolean) ? 0 : 1;
