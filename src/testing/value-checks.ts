import assert from 'node:assert/strict';
import type { Handler } from '../handler/handler.ts';
import type { Values } from '../handler/values.ts';
import type { Checks } from './check.ts';

const ODD_KEYS = ['__proto__', 'constructor', 'a', 'a.b', '$set', '', ' ', '0', '_id', 'A', '%', '../x', 'x\0y', '🔑'];

const JSON_VALUES: Values = {
  text: 'é 🎉 "quoted"\n',
  digits: '007',
  lookalike: '{"a":1}',
  fraction: -1.5,
  large: Number.MAX_SAFE_INTEGER,
  yes: true,
  list: [1, 'two', [null], {}],
  nested: { a: { 'b.c': [{ $inc: 1 }], '': 2 } },
};

/** A handler may hold other keys too: the runner's, such as `status`. */
async function assertHolds(handler: Handler, expected: Values): Promise<void> {
  const all = await handler.get();
  for (const [key, value] of Object.entries(expected)) {
    assertSameJson(await handler.get(key, 'the fallback'), value, `get(${JSON.stringify(key)})`);
    assertSameJson(Object.hasOwn(all, key) ? all[key] : undefined, value, `get()[${JSON.stringify(key)}]`);
  }
}

/** Prototypes are not compared, because a test runner's sandbox has its own. */
function assertSameJson(actual: unknown, expected: unknown, call: string): void {
  assert.deepEqual({ [call]: structuredClone(actual) }, { [call]: structuredClone(expected) });
}

async function setEach(handler: Handler, values: Values): Promise<void> {
  for (const [key, value] of Object.entries(values)) await handler.set(key, value);
}

export const valueChecks: Checks = {
  async 'get gives the fallback for a key that was never set'({ handler }) {
    assert.equal(await handler.get('missing'), undefined);
    assert.equal(await handler.get('missing', 7), 7);
    assert.ok(await handler.get(), 'get() must give an object, also for a task with no values');
    await handler.set('present', 1);
    for (const key of ['missing', 'toString', '__proto__', '']) assert.equal(await handler.get(key, 7), 7);
  },

  async 'every kind of JSON value reads back, through another handler too'({ handler, sameTask }) {
    await setEach(handler, JSON_VALUES);
    await assertHolds(handler, JSON_VALUES);
    await assertHolds(await sameTask(), JSON_VALUES);
  },

  async 'a stored null, false, 0 or empty string is not replaced by the fallback'({ handler }) {
    const values = { nothing: null, no: false, zero: 0, empty: '' };
    await setEach(handler, values);
    await assertHolds(handler, values);
  },

  async 'any string is a key'({ handler, sameTask }) {
    const values = Object.fromEntries(ODD_KEYS.map((key, index) => [key, { index }]));
    await setEach(handler, values);
    await assertHolds(await sameTask(), values);
  },

  async 'set replaces one value whole, and leaves the others'({ handler }) {
    await setEach(handler, { changed: { old: 1 }, kept: 1 });
    await handler.set('changed', { new: 2 });
    await assertHolds(handler, { changed: { new: 2 }, kept: 1 });
  },

  async 'setValues adds to the stored values'({ handler }) {
    await handler.setValues({ a: 1, b: 1 });
    await handler.setValues({ b: 2, c: 2 });
    await handler.setValues({});
    await assertHolds(handler, { a: 1, b: 2, c: 2 });
  },

  async 'get sees what another handler has set since'({ handler, sameTask }) {
    const reader = await sameTask();
    for (const round of [1, 2]) {
      await handler.set('round', round);
      await assertHolds(reader, { round });
    }
  },

  async 'two handlers that set different keys at once lose none'({ handler, sameTask }) {
    const second = await sameTask();
    const entries = Array.from({ length: 20 }, (_, index) => [`key${index}`, index] as const);
    await Promise.all(entries.map(([key, index]) => (index % 2 ? handler : second).set(key, index)));
    await assertHolds(handler, Object.fromEntries(entries));
  },

  async 'a value of 1 MiB reads back'({ handler }) {
    const value = 'x'.repeat(2 ** 20);
    await handler.set('large', value);
    assert.ok((await handler.get('large')) === value, 'the value came back changed');
  },

  async 'getPercent gives what setPercent stored'({ handler, sameTask }) {
    assert.equal(await handler.getPercent(), 0);
    await handler.setPercent(12.5);
    assert.equal(await (await sameTask()).getPercent(), 12.5);
  },
};
