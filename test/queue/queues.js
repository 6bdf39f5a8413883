// Opens empty queues of each kind. `open()` gives another handle on the same queue, as another process would have.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Home } from '../../src/home/home.ts';
import { openSite } from '../../src/queue/open.ts';

export async function emptyQueue(t, url = '') {
  const dir = mkdtempSync(join(tmpdir(), 'taskfork-queue-'));
  const opened = [];
  t.after(async () => {
    for (const queue of opened) await queue.close();
    rmSync(dir, { recursive: true, force: true });
  });
  const open = async (through = url) => {
    const { queue } = await openSite(new Home({ home: dir, queue: through }));
    opened.push(queue);
    return queue;
  };
  return { queue: await open(), open };
}

export function spec(fields = {}) {
  const context = { workerKey: 'key', host: 'local', cwd: '/', node: process.execPath };
  return { name: 'task', work: { kind: 'shell', line: 'true' }, priority: 10, context, ...fields };
}

/** An operation that adds one to a number, and gives the new one. */
export function* increment(tx) {
  const count = Number((yield* tx.getText('value', 'count')) ?? 0) + 1;
  tx.putText('value', 'count', String(count));
  return count;
}
