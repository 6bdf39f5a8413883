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

test('imports behave as in JavaScript', async (t) => {
  const box = await sandbox(t);

  await t.test('they follow a variable that its module changes', async () => {
    for (const name of ['typed.ts', 'plain.js']) box.write(name, 'export let n = 0; export function count() { n++; }');
    box.write('all.ts', "export * from './plain.js';");
    for (const from of ['./typed.js', './plain.js', './all']) {
      const source = `import { n, count } from '${from}'; export default () => [n, (count(), n)];`;
      assert.deepEqual(await answerOf(box, 'job.ts', source), [0, 1], from);
    }
  });

  await t.test('several at once each get the whole module', async () => {
    box.write('slow.ts', 'export const n: number = await Promise.resolve(1);');
    const source = "export default () => Promise.all([1, 2, 3].map(async () => (await import('./slow.js')).n));";
    assert.deepEqual(await answerOf(box, 'job.ts', source), [1, 1, 1]);
  });

  await t.test('one that has failed fails again', async () => {
    box.write('throws.ts', "throw new Error('no key'); export const n = 1;");
    const source = `const load = () => import('./throws.js').catch((error) => error.message);
      export default async () => [await load(), await load()];`;
    assert.deepEqual(await answerOf(box, 'job.ts', source), ['no key', 'no key']);
  });

  await t.test('the source wins over what tsc has left beside it', async () => {
    for (const kind of ['ts', 'js']) box.write(`both.${kind}`, `export const kind = '${kind}';`);
    assert.equal(await answerOf(box, 'job.ts', "import { kind } from './both.js'; export default () => kind;"), 'ts');
  });

  await t.test('a CommonJS project gets the CommonJS half of a package', async () => {
    box.write('common/package.json', '{}');
    box.write('node_modules/dual/package.json', '{ "exports": { "import": "./a.mjs", "require": "./b.cjs" } }');
    box.write('node_modules/dual/a.mjs', "export const kind = 'import';");
    box.write('node_modules/dual/b.cjs', "exports.kind = 'require';");
    const source = "import { kind } from 'dual'; export default () => kind;";
    assert.deepEqual(
      [await answerOf(box, 'common/job.ts', source), await answerOf(box, 'job.ts', source)],
      ['require', 'import'],
    );
  });
});

test('tasks of several projects each have their own paths, also in what they import late', async (t) => {
  const box = await sandbox(t);
  await box.manager.setConcurrency(1);
  const projects = { a: 'module', b: 'commonjs', c: 'module' };
  for (const [name, type] of Object.entries(projects)) {
    box.write(`${name}/package.json`, JSON.stringify({ type }));
    box.write(`${name}/tsconfig.json`, tsconfig({ paths: { '@/*': ['./lib/*'] } }));
    for (const file of ['early', 'late1', 'late2']) box.write(`${name}/lib/${file}.ts`, `export default '${name}';`);
    box.write(
      `${name}/job.ts`,
      `import early from '@/early';
      export default async (_: unknown, { n }: any) => early + (await import('@/late' + n)).default;`,
    );
  }
  const tasks = [1, 2].flatMap((n) => Object.keys(projects).map((name) => [box.path(`${name}/job.ts`), { n }]));
  const records = await Promise.all(tasks.map((task) => queued(box, ...task)));
  assert.deepEqual(
    records.map(({ result, error }) => error?.message ?? result),
    ['aa', 'bb', 'cc', 'aa', 'bb', 'cc'],
  );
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

  await t.test('experimental decorators', async () => {
    box.write('old/tsconfig.json', tsconfig({ experimentalDecorators: true }));
    const source = `const seen: string[] = [];
      const column = (_: object, key: string) => void seen.push(key);
      class User { @column name!: string; @column age: number = 3 }
      export default () => [User.name, new User().age, ...seen];`;
    assert.deepEqual(await answerOf(box, 'old/job.ts', source), ['User', 3, 'name', 'age']);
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
    assert.match(await answerOf(box, 'broken.ts', 'class A {}\nconst = 1;'), /broken\.ts:2:6/);
  });
});

test('a launching script that Node runs itself can hold the work', {
  skip: !process.features.typescript,
}, async (t) => {
  const box = await sandbox(t);
  box.write('package.json', '{}');
  const main = box.write(
    'main.ts',
    `import { Task } from 'taskfork';
    export class Job { static module = import.meta.url; handle(): number { return 42; } }
    if (!Task.isImporting) console.log((await Task.wait(await Task.run(Job))).result);`,
  );
  assert.equal((await box.start(process.execPath, [main]).done).stdout, '42\n');
});
