// Real tasks on every handler.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Task, TaskNotFoundError } from 'taskfork';
import { range } from '../support/range.js';
import { sandbox } from '../support/sandbox.js';
import { until } from '../support/until.js';
import { describeEachChoice, tailOf } from './stores.js';

describeEachChoice(({ handler, isCustom }) => {
  const run = async (t, work, params, options) => {
    const box = await sandbox(t);
    const id = await box.manager.run(work, params, { handler: handler(), ...options });
    return { box, id, reader: await box.manager.attach(id), ended: () => box.manager.waitForTask(id, 60_000) };
  };

  test('odd keys are stored as given, beside the lifecycle keys', async (t) => {
    const keys = ['__proto__', 'a.b', 'a', '$set', '', '../x', 'x\0y'];
    const work = async (handler, { keys }) => {
      for (const key of keys) await handler.set(key, { key });
      return 'done';
    };
    const { reader, ended } = await run(t, work, { keys });
    const record = await ended();
    const expected = Object.fromEntries([
      ...keys.map((key) => [key, { key }]),
      ...['status', 'percent', 'pid', 'host', 'startedAt', 'completedAt', 'result', 'error'].map((key) => [
        key,
        record[key],
      ]),
    ]);
    assert.equal(record.result, 'done');
    assert.deepEqual(await reader.get(), expected);
  });

  test('a lifecycle key that does not apply is null, and not the fallback', async (t) => {
    const { reader } = await run(t, () => {}, {}, { delay: 3_600_000 });
    for (const key of ['percent', 'pid', 'host', 'startedAt', 'completedAt', 'result', 'error']) {
      assert.equal(await reader.get(key, 'the fallback'), null, key);
    }
  });

  test('progress that is set from outside the task reaches its status record', async (t) => {
    const { box, id, reader } = await run(t, () => {}, {}, { delay: 3_600_000 });
    await reader.setPercent(30);
    assert.equal((await box.manager.getTaskStatus(id)).percent, 30);
  });

  test('calls that are not awaited keep their order, and are stored before the end', async (t) => {
    const { reader, ended } = await run(t, (handler) => {
      for (let index = 0; index < 2000; index++) {
        if (index % 2) handler.writeLog(String(index));
        else console.log(String(index));
        handler.set(`key${index % 500}`, index);
      }
    });
    assert.equal((await ended()).status, 'completed');
    assert.equal((await reader.readLog()).text, `${range(2000).join('\n')}\n`);
    const values = await reader.get();
    for (const index of range(500)) assert.equal(values[`key${index}`], 1500 + index);
  });

  test('polling readLog while emoji are written a byte at a time gives exactly the text', async (t) => {
    const text = 'a🎉é👩‍👩‍👧\n日本🎉\n';
    const work = async (_handler, { text }) => {
      for (const byte of Buffer.from(text)) {
        process.stdout.write(Buffer.of(byte));
        await new Promise((resolve) => setTimeout(resolve, 8));
      }
    };
    const { reader } = await run(t, work, { text });
    const followed = tailOf(reader);
    let [polled, offset] = ['', 0];
    await until(async () => {
      const piece = await reader.readLog(offset);
      [polled, offset] = [polled + piece.text, piece.nextOffset];
      return offset >= Buffer.byteLength(text);
    });
    assert.equal(polled, text);
    assert.equal(await followed, text);
  });

  test('invalid bytes never stall the offset, not even at the end', async (t) => {
    const { reader, ended } = await run(t, Task.command(['printf', 'a\\377\\200b\\342\\202c\\360\\237']));
    await ended();
    let text = '';
    for (let piece = await reader.readLog(0, 2); piece.text; piece = await reader.readLog(piece.nextOffset, 2)) {
      text += piece.text;
    }
    assert.equal(text, `a��b�c�${isCustom ? '\n' : ''}`);
    assert.equal(await tailOf(reader), text);
  });

  test('a killed task has all its output in the log once, and its status in the handler', async (t) => {
    const { reader, ended } = await run(t, async (handler) => {
      await handler.writeLog('early');
      while (!(await handler.readLog()).text);
      for (let index = 0; index < 5000; index++) handler.writeLog(String(index));
      process.kill(process.pid, 'SIGKILL');
    });
    assert.equal((await ended()).status, 'failed');
    assert.equal((await reader.readLog()).text, `early\n${range(5000).join('\n')}\n`);
    assert.equal(await reader.get('status'), 'failed');
  });

  test('tail waits for a task that has not started, and ends at once for one that has ended', async (t) => {
    const { box, id, reader } = await run(t, Task.command(['echo', 'hello']), undefined, { delay: 300 });
    assert.equal(await tailOf(reader), 'hello\n');
    assert.equal(await reader.get('status'), 'completed');
    assert.equal(await tailOf(await box.manager.attach(id), 2), 'llo\n');
  });

  test('tail and wait end for a task that is cancelled before it starts, and throw once it is cleaned', async (t) => {
    const { box, id, reader, ended } = await run(t, () => {}, {}, { delay: 3_600_000 });
    const followed = tailOf(reader);
    await box.manager.cancelTask(id);
    assert.equal(await followed, '');
    assert.equal((await ended()).status, 'cancelled');
    assert.equal(await reader.get('status'), 'cancelled');

    await box.manager.clean();
    await assert.rejects(tailOf(reader), TaskNotFoundError);
    await assert.rejects(ended(), TaskNotFoundError);
  });

  test('a tail that is under way when its task is cleaned throws', async (t) => {
    const { box, reader, ended } = await run(t, Task.command(['echo', 'hello']));
    const pieces = reader.tail();
    assert.equal((await pieces.next()).value, 'hello\n');
    await ended();
    await box.manager.clean();
    await assert.rejects(pieces.next(), TaskNotFoundError);
  });
});
