import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Task } from 'taskfork';
import { suggestName } from '../../src/common/expect.ts';
import { range } from '../support/range.js';

const KNOWN = ['after', 'env', 'cronExpression', 'runAt', 'url'];

test('a slip gets the name that was meant', () => {
  const slips = { aftr: 'after', evn: 'env', uri: 'url', RUN_AT: 'runAt', cron: 'cronExpression' };
  for (const [slip, meant] of Object.entries(slips)) assert.equal(suggestName(slip, KNOWN), `Did you mean "${meant}"?`);
});

test('a name that is close to none gets the choices', () => {
  for (const name of ['attempts', 'cwd', 'body', 'e', '']) {
    assert.equal(suggestName(name, KNOWN), 'The choices are "after", "env", "cronExpression", "runAt", "url".');
  }
  assert.match(suggestName('other', range(100).map(String)), /"29" and 70 more\.$/);
  assert.throws(() => Task.http({ timeout: 1 }), /"timeout"\. The choices are "url", "method", "headers", "data"\./);
});
