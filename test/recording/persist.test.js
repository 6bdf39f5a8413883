import assert from 'node:assert/strict';
import { test } from 'node:test';
import { persistWithHandler } from '../../src/recording/persist.ts';

test('a handler that fails with no message does not pass for one that succeeded', async () => {
  for (const error of [new Error(), '']) {
    assert.equal(await persistWithHandler(() => Promise.reject(error), 1), 'it gave no reason');
  }
});
