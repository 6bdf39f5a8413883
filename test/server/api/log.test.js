import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { Task } from 'taskfork';
import { withLogChunks } from '../../../src/attach/adapt.ts';
import { Handler } from '../../../src/handler/handler.ts';
import { readLogEnd } from '../../../src/server/api/log-end.ts';
import { served } from './support.js';

test('a log is read from an offset, or from its end, in whole characters', async (t) => {
  const { manager, get } = await served(t);
  const id = await manager.enqueue(Task.command(['printf', 'one\\n€€€\\n']));
  await manager.waitForTask(id);
  const log = (rest) => get(`/api/tasks/${id}/log${rest}`);

  assert.deepEqual(await log(''), { text: 'one\n€€€\n', nextOffset: 14 });
  assert.deepEqual(await log('?offset=4&maxBytes=5'), { text: '€', nextOffset: 7 });
  assert.deepEqual(await log('?offset=14'), { text: '', nextOffset: 14 });
  assert.deepEqual(await log('/end'), { text: 'one\n€€€\n', offset: 0, nextOffset: 14 });
  assert.deepEqual(await log('/end?maxBytes=5'), { text: '€€\n', offset: 7, nextOffset: 14 });
  assert.deepEqual(await log('/end?maxBytes=5&offset=13'), { text: '\n', offset: 13, nextOffset: 14 });
});

test('the end of a custom handler’s log takes few reads, whatever its size', async () => {
  const sizes = fc.tuple(fc.nat(2 ** 31 - 1), fc.nat(2 ** 31 - 1)).map((pair) => pair.sort((a, b) => a - b));
  const property = fc.asyncProperty(sizes, async ([from, size]) => {
    let reads = 0;
    class Filler extends Handler {
      readLog(offset, maxBytes) {
        reads++;
        return 'x'.repeat(Math.max(Math.min(size - offset, maxBytes), 0));
      }
    }
    const offset = Math.max(from, size - 100);
    const end = await readLogEnd(withLogChunks(new Filler()), from, 100);
    assert.deepEqual(end, { text: 'x'.repeat(size - offset), offset, nextOffset: size });
    assert.ok(reads < 70, `${reads} reads`);
  });
  await fc.assert(property, { seed: 1 });
});
