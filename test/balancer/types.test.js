import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';

test('data and results are typed as usage.ts expects', () => {
  const { status, stdout } = spawnSync('node_modules/.bin/tsc', ['--noEmit', '-p', 'test/balancer/types']);
  assert.deepEqual({ status, errors: String(stdout) }, { status: 0, errors: '' });
});
