import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { InvalidInputError, TaskNotFoundError } from 'taskfork';
import { conformanceTests } from 'taskfork/testing';
import { range } from '../support/range.js';
import { runScript } from './scripts.js';
import { describeEachHandler } from './stores.js';

const anyText = fc.string({ unit: fc.oneof(fc.constantFrom(...'.$%_\0a0', '\ud800'), fc.string({ unit: 'binary' })) });

describeEachHandler(({ create, source }) => {
  let tasks = 0;
  const newId = () => `task${tasks++}`;

  for (const { name, run } of conformanceTests(create)) test(name, run);

  test('any keys and JSON values read back as JSON would give them', async () => {
    const entries = fc.array(fc.tuple(anyText, fc.oneof(fc.jsonValue(), anyText)), { maxLength: 6 });
    const property = fc.asyncProperty(entries, async (pairs) => {
      const handler = create(newId());
      await Promise.all(pairs.map(([key, value]) => handler.set(key, value)));
      const expected = JSON.parse(JSON.stringify(Object.fromEntries(pairs)));
      assert.deepEqual(await handler.get(), expected);
      for (const [key] of pairs) assert.deepEqual(await handler.get(key), expected[key]);
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test('any range of any bytes reads back', async () => {
    const sizes = fc.array(fc.oneof(fc.nat(20), fc.nat(300_000)), { maxLength: 5 });
    const place = fc.oneof(fc.nat(40), fc.nat(500_000));
    const property = fc.asyncProperty(sizes, place, place, async (lengths, offset, maxBytes) => {
      const handler = create(newId());
      const pieces = lengths.map((length, index) =>
        Buffer.alloc(length, Buffer.from([index, 0xff, 0x80, 0, 10, 7, 9])),
      );
      await Promise.all(pieces.map((piece) => handler.appendBytes(piece)));
      const log = Buffer.concat(pieces);
      assert.equal(await handler.logSize(), log.length);
      assert.ok((await handler.readBytes(offset, maxBytes)).equals(log.subarray(offset, offset + maxBytes)));
    });
    await fc.assert(property, { seed: 1, numRuns: 50 });
  });

  test('one value that JSON would damage refuses all of setValues, with its path', async () => {
    const handler = create(newId());
    await assert.rejects(handler.setValues({ good: 1, bad: { seen: new Map() } }), /values\["bad"\]\.seen .*Map/);
    await assert.rejects(handler.set(7, 'value'), /key must be a string/);
    await assert.rejects(handler.set('huge', 'x'.repeat(9 * 2 ** 20)), /8 MiB/);
    assert.deepEqual(await handler.get(), {});
  });

  test('a value is stored as it was at the call', async () => {
    const handler = create(newId());
    const value = { at: new Date(0), left: undefined, list: [1] };
    const stored = handler.set('key', value);
    value.list.push(2);
    await stored;
    (await handler.get('key')).list.push(3);
    assert.deepEqual(await handler.get('key'), { at: '1970-01-01T00:00:00.000Z', list: [1] });
  });

  test('calls that are not awaited keep their order, and reads see them', async () => {
    const handler = create(newId());
    for (const index of range(500)) {
      handler.writeLog(index);
      handler.set('last', index);
    }
    assert.equal(await handler.get('last'), 499);
    assert.equal((await handler.readLog()).text, `${range(500).join('\n')}\n`);
  });

  test('a task holds several values of nearly 8 MiB, and values nested 500 deep', async () => {
    const handler = create(newId());
    const deep = range(500).reduce((inner) => ({ inner }), null);
    const values = { a: 'a'.repeat(8e6), b: 'b'.repeat(8e6), c: 'c'.repeat(8e6), deep };
    await handler.setValues(values);
    const stored = await handler.get();
    for (const key in values) assert.ok(JSON.stringify(stored[key]) === JSON.stringify(values[key]), key);
    await handler.remove();
  });

  test('an id that could leave its folder is refused', () => {
    for (const id of ['../x', 'a/b', '/etc/x', '..\\x', '..', '', 'a\0', 'x'.repeat(300), 7, null]) {
      assert.throws(() => create(id), InvalidInputError);
    }
  });

  test('an id such as __proto__ is an id like any other', async () => {
    for (const id of ['__proto__', 'constructor', 'a.b', '$set']) {
      assert.deepEqual(await create(id).get(), {});
      await create(id).set('id', id);
      assert.deepEqual(await create(id).get(), { id });
    }
    assert.equal({}.id, undefined);
  });

  test('a handler with no task says how to give it one', async () => {
    await assert.rejects(create().get('key'), /taskId/);
    await assert.rejects(create().writeLog('line'), /taskId/);
  });

  test('a tail throws if its task is removed while it reads what came just before the end', async (t) => {
    const id = newId();
    const [reader, writer] = [create(id), create(id)];
    await writer.complete();
    // Its first read came before the task's output.
    await writer.writeLog('line');
    t.mock.method(reader, 'readBytes', () => Buffer.alloc(0), { times: 1 });
    const pieces = reader.tail();
    assert.equal((await pieces.next()).value, 'line\n');
    await writer.remove();
    await assert.rejects(pieces.next(), TaskNotFoundError);
  });

  test('processes that write one task lose no key and no line, and a reader never sees half of setValues', async () => {
    const id = newId();
    const write = (writer) => `
      const handler = ${source(id)};
      for (let index = 0; index < 40; index++) {
        await handler.setValues({ ['${writer}-' + index]: index, left: '${writer}-' + index, right: '${writer}-' + index });
        await handler.writeLog('${writer}-' + index);
        const { left, right } = await handler.get();
        if (left !== right) throw new Error('saw half of setValues');
      }`;
    await Promise.all(range(4).map((writer) => runScript(write(writer))));

    const { left, right, ...values } = await create(id).get();
    const lines = (await create(id).readLog()).text.trimEnd().split('\n');
    assert.equal(left, right);
    assert.deepEqual(Object.keys(values).sort(), lines.toSorted());
    for (const writer of range(4)) {
      const own = lines.filter((line) => line.startsWith(`${writer}-`));
      assert.deepEqual(
        own,
        range(40).map((index) => `${writer}-${index}`),
      );
    }
  });
});
