import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { test } from 'node:test';
import { ROOT } from './support/sandbox.js';

/** A folder may import only from those before it. docs/architecture.md has the same list. */
const LAYERS = [
  ...['common', 'process', 'home', 'handler', 'mongo', 'handlers', 'work', 'queue', 'delivery', 'attach'],
  ...['recording', 'worker', 'client', 'task', 'schedule', 'manager', 'balancer', 'testing', 'server', 'dashboard'],
  ...['cli', 'index.ts'],
];

const layerOf = (file) => file.replace(/^src\//, '').split('/')[0];

test('imports run one way', () => {
  const files = ['src', 'handlers'].flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true })
      .filter((name) => /\.tsx?$/.test(name))
      .map((name) => join(folder, name)),
  );
  assert.deepEqual(
    files.filter((file) => !LAYERS.includes(layerOf(file))),
    [],
  );

  const upward = files.flatMap((file) =>
    [...readFileSync(join(ROOT, file), 'utf8').matchAll(/(?:from |import\(|import )'(\.[^']+)'/g)]
      .map(([, path]) => relative(ROOT, join(ROOT, dirname(file), path)))
      .filter((target) => LAYERS.indexOf(layerOf(target)) > LAYERS.indexOf(layerOf(file)))
      .map((target) => `${file} imports ${target}`),
  );
  assert.deepEqual(upward, []);
});
