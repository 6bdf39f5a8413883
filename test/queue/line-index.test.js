import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { taskRow } from '../../src/queue/mongo/rows.ts';
import { MongoStore } from '../../src/queue/mongo/store.ts';

const emptyStore = () => new MongoStore({ recent: new Map(), snapshot: { front: async () => [] } });

test('a line of unsaved tasks stays in order as they join, move and leave', async () => {
  const move = fc.record({
    seq: fc.nat(12),
    line: fc.constantFrom('a', 'b', undefined),
    rank: fc.integer({ min: -2, max: 2 }),
    group: fc.constantFrom('g', 'h'),
  });
  const property = fc.asyncProperty(fc.array(move, { size: 'medium' }), async (moves) => {
    const store = emptyStore();
    const tasks = new Map();
    for (const task of moves.map((fields) => ({ id: `t${fields.seq}`, ...fields }))) {
      store.updateTask(task);
      tasks.set(task.id, task);
      const expected = [...tasks.values()]
        .filter(({ line, group }) => line === 'a' && group === 'g')
        .sort((a, b) => a.rank - b.rank || a.seq - b.seq);
      assert.deepEqual(await store.findTasks({ by: 'line', line: 'a', groups: ['g'], limit: 3 }), expected.slice(0, 3));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test('reading the front of a line does not look at the tasks behind it', async () => {
  const store = emptyStore();
  for (let seq = 0; seq < 1000; seq++) store.insertTask({ id: `t${seq}`, seq, line: 'a', rank: 0 });
  let looks = 0;
  const groups = { includes: () => ++looks };
  const [front] = await store.findTasks({ by: 'line', line: 'a', groups, limit: 1 });
  assert.deepEqual([front.id, looks], ['t0', 1]);
});

test('taking the front of a stored line again and again looks at each task about once', async () => {
  const rows = Array.from({ length: 1000 }, (_, seq) => taskRow({ id: `t${seq}`, seq, line: 'a', rank: 0 }));
  let looks = 0;
  const counted = new Proxy(rows, { get: (_, key) => ++looks && rows[key] });
  const store = new MongoStore({ recent: new Map(), snapshot: { front: async () => counted } });
  for (let seq = 0; seq < rows.length; seq++) {
    const [front] = await store.findTasks({ by: 'line', line: 'a', limit: 1 });
    assert.equal(front.seq, seq);
    store.updateTask({ ...front, line: undefined });
  }
  assert.ok(looks < 10 * rows.length, `${looks} looks`);
});
