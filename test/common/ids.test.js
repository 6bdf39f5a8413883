import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { newId, newIds } from '../../src/common/ids.ts';

test('ids are distinct, safe in a path or a command line, and never look like numbers', () => {
  const seen = new Set();
  fc.assert(
    fc.property(fc.nat(500), (count) => {
      const ids = [...newIds(count), newId()];
      assert.equal(ids.length, count + 1);
      for (const id of ids) {
        assert.match(id, /^[a-z][0-9a-hjkmnp-tv-z]{11}$/);
        assert.equal(seen.has(id), false);
        seen.add(id);
      }
    }),
    { seed: 9 },
  );
});

test('ids stay distinct when their counter wraps', (t) => {
  let calls = 0;
  t.mock.method(Math, 'random', () => 1 - ++calls / 10_000);
  assert.equal(new Set(newIds(2000)).size, 2000);
});
