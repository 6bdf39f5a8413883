import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { animate } from '../../src/cli/output/live.ts';

test('a frame that was held up for a minute does not freeze the screen afterwards', async (t) => {
  let [seconds, frames] = [0, 0];
  t.mock.method(process, 'uptime', () => seconds);
  const timers = t.mock.method(globalThis, 'setTimeout', () => undefined);
  const render = async () => {
    seconds += 60;
    return [`frame ${++frames}`];
  };
  const over = new AbortController();
  const animating = animate({ write() {} }, render, over.signal);
  await setImmediate();
  over.abort();
  await animating;
  assert.deepEqual([frames, timers.mock.calls[0].arguments[1]], [2, 2000]);
});
