// The built-in handlers, each with a store of its own, for tests that apply to all of them.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, describe } from 'node:test';
import { FileHandler, JsonHandler, MongoHandler } from 'taskfork';
import { skipWithoutMongo, startMongod } from '../support/mongod.js';
import { FlatFileHandler } from './flat-file-handler.js';

const root = mkdtempSync(join(tmpdir(), 'taskfork-handlers-'));
process.once('exit', () => rmSync(root, { recursive: true, force: true }));

export const newFolder = () => mkdtempSync(join(root, 'store-'));

/** `create(taskId?)` builds a handler, and `source(taskId?)` is the code that builds it in another process. */
function storeOf(Class, options) {
  return {
    create: (taskId) => new Class({ ...options(), taskId }),
    source: (taskId) => `new taskfork.${Class.name}(${JSON.stringify({ ...options(), taskId })})`,
  };
}

export function describeEachHandler(defineTests) {
  const [dir, file] = [newFolder(), join(newFolder(), 'tasks.json')];
  describe('FileHandler', () => defineTests(storeOf(FileHandler, () => ({ dir }))));
  describe('JsonHandler', () => defineTests(storeOf(JsonHandler, () => ({ file }))));
  describe('MongoHandler', { skip: skipWithoutMongo }, () => {
    let server;
    before(async () => {
      server = await startMongod();
    });
    after(() => server.close());
    defineTests(storeOf(MongoHandler, () => ({ url: server.url })));
  });
}

/** Also with no handler, and with a custom one. `handler()` gives the value for a task's `handler` option. */
export function describeEachChoice(defineTests) {
  describeEachHandler(({ create }) => defineTests({ handler: () => create() }));
  describe('the default handler', () => defineTests({ handler: () => undefined }));
  const dir = newFolder();
  describe('a custom handler', () => defineTests({ handler: () => new FlatFileHandler({ dir }), isCustom: true }));
}

export async function tailOf(handler, offset) {
  let log = '';
  for await (const text of handler.tail(offset)) log += text;
  return log;
}
