import assert from 'node:assert/strict';
import { outputOf } from '../lib/box.js';
import { perSecond, timeOf } from '../lib/figures.js';

/** The rate at which xargs runs a command, which is about the most that the machine can start. */
export async function xargsRate(box, argv, { count, slots }) {
  let child;
  const ms = await timeOf(() => {
    child = box.start('xargs', ['-t', '-n1', `-P${slots}`, ...argv], { input: 'x\n'.repeat(count) });
    return outputOf(child);
  });
  assert.equal(child.output.stderr.trim().split('\n').length, count);
  return perSecond(count, ms);
}
