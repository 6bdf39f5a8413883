import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { Handler } from 'taskfork';
import { conformanceTests, MemoryHandler } from 'taskfork/testing';

const tasks = new Map();

/** The least that a handler can be: four synchronous methods, and a log that comes back as a string. */
class PlainHandler extends Handler {
  get task() {
    if (!tasks.has(this.getTaskId())) tasks.set(this.getTaskId(), { log: '', values: new Map() });
    return tasks.get(this.getTaskId());
  }
  writeLog(message) {
    this.task.log += `${message}\n`;
  }
  readLog(offset = 0) {
    return Buffer.from(this.task.log).subarray(offset).toString();
  }
  set(key, value) {
    this.task.values.set(key, value);
  }
  get(key, fallback) {
    if (key === undefined) return Object.fromEntries(this.task.values);
    return this.task.values.has(key) ? this.task.values.get(key) : fallback;
  }
}

const withMethods = (methods) => (taskId) => Object.assign(new PlainHandler({ taskId }), methods);

const store = new Map();
const sound = {
  MemoryHandler: (taskId) => new MemoryHandler({ taskId, store }),
  'a handler whose readLog gives a string': withMethods({}),
  'a handler whose readLog gives a Buffer': withMethods({
    readLog(offset, maxBytes) {
      return Buffer.from(this.task.log).subarray(offset, offset + maxBytes);
    },
  }),
};

for (const [title, create] of Object.entries(sound)) {
  describe(title, () => {
    for (const { name, run } of conformanceTests(create)) test(name, run);
  });
}

const faults = {
  'readLog starts at its offset': [
    function readLog() {
      return this.task.log;
    },
    function readLog() {
      return { text: this.task.log, nextOffset: Buffer.byteLength(this.task.log) };
    },
    function readLog(offset) {
      return this.task.log.slice(offset);
    },
  ],
  'reads with a small maxBytes': [
    function readLog(offset, maxBytes) {
      return Buffer.from(this.task.log).toString('utf8', offset, offset + maxBytes);
    },
  ],
  'writeLog appends': [
    function writeLog(message) {
      this.task.log += message;
    },
  ],
  'a stored null': [
    function get(key, fallback) {
      return PlainHandler.prototype.get.call(this, key) ?? fallback;
    },
  ],
  'any string is a key': [
    function set(key, value) {
      this.task.values.set(key.split('.')[0], value);
    },
  ],
  'two handlers that set different keys': [
    async function set(key, value) {
      this.task.values = await new Map(this.task.values).set(key, value);
    },
  ],
  'remove, if the handler has one': [
    function remove() {
      tasks.clear();
    },
    function remove() {
      this.task.values.clear();
    },
  ],
};

for (const [start, methods] of Object.entries(faults)) {
  test(`"${start}" catches a handler that gets it wrong`, async () => {
    for (const method of methods) {
      const { run } = conformanceTests(withMethods({ [method.name]: method })).find(({ name }) =>
        name.startsWith(start),
      );
      await assert.rejects(run(), assert.AssertionError);
    }
  });
}

test('the whole suite ends for a readLog that ignores its offset', async () => {
  const create = withMethods({ readLog: faults['readLog starts at its offset'][0] });
  const outcomes = await Promise.allSettled(conformanceTests(create).map(({ run }) => run()));
  assert.ok(outcomes.some(({ reason }) => /^From byte offset \d+, readLog must give "" /.test(reason?.message)));
});

test('a MemoryHandler needs no options, shares nothing and refuses what JSON would damage', async () => {
  const handler = new MemoryHandler();
  await handler.set('key', 1);
  assert.deepEqual(await new MemoryHandler({ taskId: handler.getTaskId() }).get(), {});
  await assert.rejects(handler.set('key', new Set()), /Set/);
});
