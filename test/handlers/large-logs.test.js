import assert from 'node:assert/strict';
import { test } from 'node:test';
import { sandbox } from '../support/sandbox.js';
import { describeEachChoice } from './stores.js';

const MIB = 2 ** 20;
// Holding the log would take all of this. Garbage that is not yet collected takes a part, whatever the size.
const LOG_MIB = 256;
const ALLOWED_GROWTH_MIB = 192;

async function printAndMeasure(handler, { mebibytes, lineLength }) {
  const before = process.memoryUsage.rss();
  const piece = Buffer.alloc(2 ** 20, lineLength ? `${'x'.repeat(lineLength - 1)}\n` : 'x');
  for (let count = 0; count < mebibytes; count++) process.stdout.write(piece);
  console.log();
  // Reading first delivers all that was printed.
  await handler.readLog(0, 1);
  return process.resourceUsage().maxRSS * 1024 - before;
}

describeEachChoice(({ handler, isCustom }) => {
  for (const [shape, lineLength] of [
    ['many lines', 16_384],
    ['one line', 0],
  ]) {
    test(`${LOG_MIB} MiB in ${shape} leave writer and reader at flat memory`, async (t) => {
      const box = await sandbox(t);
      const id = await box.manager.run(printAndMeasure, { mebibytes: LOG_MIB, lineLength }, { handler: handler() });
      const reader = JSON.parse(
        await box.script(`
          const handler = await Task.attach('${id}');
          const before = process.memoryUsage.rss();
          let length = 0;
          for await (const text of handler.tail()) length += text.length;
          console.log(JSON.stringify({ length, growth: process.resourceUsage().maxRSS * 1024 - before }));`),
      );
      const { result: writerGrowth, error } = await box.manager.waitForTask(id);
      await box.manager.clean();
      t.diagnostic(
        `growth in MiB: writer ${Math.round(writerGrowth / MIB)}, reader ${Math.round(reader.growth / MIB)}`,
      );

      // A custom handler gets a longer line as lines of 8 MiB.
      const addedNewlines = isCustom && !lineLength ? LOG_MIB / 8 : 0;
      assert.equal(error, null);
      assert.equal(reader.length, LOG_MIB * MIB + 1 + addedNewlines);
      assert.ok(Math.max(writerGrowth, reader.growth) < ALLOWED_GROWTH_MIB * MIB);
    });
  }
});
