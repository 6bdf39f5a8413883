import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { encodeJson } from '../../src/common/json.ts';

const SETTINGS = { seed: 4, numRuns: 300 };
const MIB = 1024 * 1024;
const encode = (value) => encodeJson(value, 'params');

test('any JSON value is encoded as JSON.stringify would', () => {
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit: 'binary' }), (value) => assert.equal(encode(value), JSON.stringify(value))),
    SETTINGS,
  );
});

test('whatever is accepted comes back as it was', () => {
  const anything = fc.anything({
    withMap: true,
    withSet: true,
    withBigInt: true,
    withBoxedValues: true,
    withTypedArray: true,
    withSparseArray: true,
  });
  const expectSame = (copy, value) => {
    if (typeof value !== 'object' || value === null) return assert.ok(copy === value);
    assert.equal(Object.getPrototypeOf(copy), Object.getPrototypeOf(value));
    for (const key of new Set([...Object.keys(value), ...Object.keys(copy)])) {
      expectSame(Object.hasOwn(copy, key) ? copy[key] : undefined, value[key]);
    }
  };
  fc.assert(
    fc.property(anything, (value) => {
      let text;
      try {
        text = encode({ value });
      } catch (error) {
        return assert.equal(error.name, 'InvalidInputError');
      }
      expectSame(JSON.parse(text).value, value);
    }),
    SETTINGS,
  );
});

test('damage is refused with its path, wherever it sits', () => {
  const damaged = [
    new Map(),
    new Set(),
    () => {},
    Number.NaN,
    -Infinity,
    1n,
    Symbol(),
    /x/,
    new Error('x'),
    Buffer.alloc(1),
    new Date('never'),
    Promise.resolve(),
  ];
  const path = fc.array(fc.constantFrom(['.name', 'name'], ['["a b"]', 'a b'], ['[1]', 1]), { maxLength: 6 });
  fc.assert(
    fc.property(fc.constantFrom(...damaged), path, (leaf, steps) => {
      const value = steps.reduceRight(
        (inner, [, key]) => (key === 1 ? ['fine', inner] : { fine: 1, [key]: inner }),
        leaf,
      );
      assert.throws(
        () => encode(value),
        ({ message }) => message.startsWith(`params${steps.map(([text]) => text).join('')} is `),
      );
    }),
    SETTINGS,
  );
});

test('a Date becomes text, and an undefined property is left out', () => {
  assert.equal(encode({ at: new Date(0), gone: undefined }), '{"at":"1970-01-01T00:00:00.000Z"}');
  assert.throws(() => encode([undefined]), /params\[0\] is undefined/);
});

test('a cycle is refused, and an object that appears twice or comes from another realm is not', () => {
  const shared = { list: [] };
  assert.equal(encode([shared, shared, runInNewContext('({ a: [1] })')]), '[{"list":[]},{"list":[]},{"a":[1]}]');
  shared.list.push(shared);
  assert.throws(() => encode(shared), /params\.list\[0\] closes a cycle/);
});

test('the limits are 8 MiB of bytes and 1000 levels', () => {
  assert.equal(encode('x'.repeat(8 * MIB - 2)).length, 8 * MIB);
  assert.throws(() => encode('é'.repeat(4 * MIB)), /over the limit of 8 MiB/);
  const nested = (depth) => JSON.parse('['.repeat(depth) + ']'.repeat(depth));
  assert.equal(encode(nested(1000)).length, 2000);
  assert.throws(() => encode(nested(100_000)), /nested over 1000 deep/);
});
