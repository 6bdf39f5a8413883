import assert from 'node:assert/strict';
import { test } from 'node:test';
import { sandbox } from '../support/sandbox.js';
import { until } from '../support/until.js';

const SLOW_HANDLER = `
  import { existsSync, writeFileSync } from 'node:fs';
  import { setTimeout } from 'node:timers/promises';
  import { FlatFileHandler } from '${new URL('../handlers/flat-file-handler.js', import.meta.url)}';

  export class SlowHandler extends FlatFileHandler {
    static module = import.meta.url;

    async open() {
      if (process.argv0 !== 'taskfork:worker') return;
      writeFileSync('opening', 'yes');
      while (!existsSync('go')) await setTimeout(10);
    }
  }`;

test('a command that is cancelled while its worker opens a slow handler never starts', async (t) => {
  const box = await sandbox(t);
  box.write('slow.js', SLOW_HANDLER);
  const id = await box.script(`
    import { SlowHandler } from './slow.js';
    console.log(await Task.run(new SlowHandler({ dir: process.cwd() }), Task.shell('echo yes > ran')));`);
  await until(() => box.read('opening'));

  assert.equal(await box.manager.cancelTask(id, { grace: 0 }), true);
  box.write('go');
  await until(() => box.processes('taskfork:worker').length === 0);
  assert.equal(box.read('ran'), '');
  assert.equal(await (await box.manager.attach(id)).get('status'), 'cancelled');
});
