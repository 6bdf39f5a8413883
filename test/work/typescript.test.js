import assert from 'node:assert/strict';
import { test } from 'node:test';
import { sandbox } from '../support/sandbox.js';
import { queued } from '../support/works.js';

const tsconfig = (compilerOptions) => JSON.stringify({ compilerOptions });

/** Runs the source in a process of its own, and gives its result or its error's message. */
async function answerOf(box, name, source) {
  const { result, error } = await queued(box, box.write(name, source), {}, { isolate: true });
  return error?.message ?? result;
}

test('an import follows a variable that its module changes', async (t) => {
  const box = await sandbox(t);
  for (const name of ['typed.ts', 'plain.js']) box.write(name, 'export let n = 0; export function count() { n++; }');
  box.write('all.ts', "export * from './plain.js';");
  box.write('common.cjs', 'const all = { n: 0, count() { all.n++; } }; module.exports = all;');
  for (const from of ['./typed.js', './plain.js', './all', './common.cjs']) {
    const source = `#!/usr/bin/env tsx\n'use strict'; import { n, count } from '${from}'; export default () => [n, (count(), n)];`;
    assert.deepEqual(await answerOf(box, 'job.ts', source), [0, 1], from);
  }
});

test('each kind of module gives its default export', async (t) => {
  const box = await sandbox(t);
  const modules = {
    'typed.ts': 'export default (): number => 42;',
    'assigned.cts': 'export = (): number => 42;',
    'plain.js': 'export default () => 42;',
    'common.cjs': 'module.exports = () => 42;',
    'compiled.cjs': "Object.defineProperty(exports, '__esModule', { value: true }); exports.default = () => 42;",
  };
  for (const [name, source] of Object.entries(modules)) box.write(name, source);
  box.write('data.json', '{ "n": 42 }');
  box.write('promised.js', 'export default Promise.resolve(); export const n = 42;');
  const names = Object.keys(modules);
  const source = `${names.map((name, index) => `import f${index} from './${name}';`).join('\n')}
    import data from './data.json';
    import { n } from './promised.js';
    import path from 'node:path';
    const late = await Promise.all(${JSON.stringify(names)}.map((name) => import('./' + name)));
    export default () => [
      ${names.map((_, index) => `f${index}()`)}, ...late.map((module) => module.default()), data.n, n, +path.basename('a/42'),
    ];`;
  assert.deepEqual(await answerOf(box, 'job.ts', source), Array(13).fill(42));
});

test('classes are compiled as the nearest tsconfig.json says', async (t) => {
  const box = await sandbox(t);

  await t.test('fields, also after it has been edited', async () => {
    const source = `class Row { constructor(values: object) { Object.assign(this, values); } }
      class User extends Row { name!: string }
      class Doubled { twice = this.n * 2; constructor(private n: number) {} }
      export default () => [new User({ name: 'a' }).name ?? 'reset', String(new Doubled(2).twice)];`;
    box.write('fields/tsconfig.json', '{ "extends": "../base.json", /* as people write it */ }');
    box.write('base.json', tsconfig({ target: 'ES2021', noEmit: true, incremental: true, importHelpers: false }));
    assert.deepEqual(await answerOf(box, 'fields/job.ts', source), ['a', '4']);
    box.write('base.json', tsconfig({ target: 'ES2022' }));
    assert.deepEqual(await answerOf(box, 'fields/job.ts', source), ['reset', 'NaN']);
  });

  await t.test('experimental decorators, with their metadata and with paths', async () => {
    const paths = { '@/*': ['./lib/*'] };
    box.write('old/tsconfig.json', tsconfig({ experimentalDecorators: true, emitDecoratorMetadata: true, paths }));
    box.write(
      'old/lib/orm.ts',
      `export const seen: string[] = [];
      (Reflect as any).metadata = (_: string, type: Function) => () => void seen.push(type.name);
      export const column = (_: object, key: string) => void seen.push(key);`,
    );
    const source = `import { column, seen } from '@/orm';
      class User { @column name!: string; @column age: number = 3 }
      export default () => [User.name, new User().age, ...seen];`;
    assert.deepEqual(await answerOf(box, 'old/job.ts', source), ['User', 3, 'String', 'name', 'Number', 'age']);
  });

  await t.test('standard decorators, accessors and namespaces', async () => {
    const source = `const doubled = () => ({ init: (n: number) => n * 2 });
      namespace Counts { export let n = 21; }
      class Box { @doubled accessor n = Counts.n }
      export default () => new Box().n;`;
    assert.equal(await answerOf(box, 'new.ts', source), 42);
  });

  await t.test('errors name their line', async () => {
    const lines = [
      'interface A {',
      '}',
      'const d = (..._: any[]) => {};',
      'class B { @d n = 1 }',
      '',
      'export default () => {',
    ];
    const { error } = await queued(box, box.write('throws.ts', [...lines, "  throw new Error('x');", '};'].join('\n')));
    assert.match(error.stack.split('\n')[1], /throws\.ts:7:/);
    assert.match(await answerOf(box, 'broken.ts', 'class A {}\nconst = 1;'), /broken\.ts\(2,7\): error/);
  });
});
