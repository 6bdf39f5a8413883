import assert from 'node:assert/strict';
import { test } from 'node:test';
import { describeError } from '../../src/common/error-record.ts';
import { messageOf } from '../../src/common/errors.ts';

test('an AggregateError with no message gives those of its errors', () => {
  const errors = ['::1', '127.0.0.1'].map((address) => new Error(`connect ECONNREFUSED ${address}`));
  const expected = 'connect ECONNREFUSED ::1; connect ECONNREFUSED 127.0.0.1';
  assert.equal(messageOf(new AggregateError(errors)), expected);
  assert.equal(describeError(new Error('fetch failed', { cause: new AggregateError(errors) })).cause.message, expected);
  assert.equal(messageOf(new AggregateError(errors, 'All failed.')), 'All failed.');
});
