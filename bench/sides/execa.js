// Starts commands as taskfork's worker does, with no queue and no logs. That is the most which taskfork could reach.
import assert from 'node:assert/strict';
import { execa } from 'execa';

export async function runInTurn({ count }) {
  for (let started = 0; started < count; started++) {
    assert.equal((await execa('true', { stdio: 'ignore', detached: true, cleanup: false })).exitCode, 0);
  }
}
