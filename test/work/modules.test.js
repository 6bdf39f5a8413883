import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { sandbox } from '../support/sandbox.js';
import { queued } from '../support/works.js';

const DOUBLE = '(_handler, { n }) => n * 2';
const TYPED = '(_handler: unknown, { n }: { n: number }): number => n * 2';
const CLASS_BODY = '{ handle({ n }, handler) { return handler.getTaskId() && n * 2; } }';

test('a module runs in every form', async (t) => {
  const box = await sandbox(t);
  box.write('lib/factor.ts', 'export enum Factor { Two = 2 }');
  box.write('common/package.json', '{}');
  const modules = {
    'esm.js': `export default ${DOUBLE};`,
    'named.mjs#double': `export const double = ${DOUBLE};`,
    'awaiting.js': `export default await Promise.resolve(${DOUBLE});`,
    'class.js': `export default class ${CLASS_BODY}`,
    'fields.js#Job': 'export class Job { handle = ({ n }) => n * 2; }',
    'whole.cjs': `module.exports = ${DOUBLE};`,
    'common/named.js#double': `Object.assign(exports, { double: ${DOUBLE} });`,
    'compiled.cjs': `Object.defineProperty(exports, '__esModule', { value: true }); exports.default = ${DOUBLE};`,
    'typed.ts': `export default ${TYPED};`,
    'typed.mts#double': `export const double = ${TYPED};`,
    'typed.cts': `export = ${TYPED};`,
    'class.ts#Job':
      'export class Job { constructor(private factor = 2) {} handle({ n }: any) { return n * this.factor; } }',
    'imports.ts': `import { Factor } from './lib/factor.js'; export default (_: unknown, { n }: any) => n * Factor.Two;`,
    'bare.ts': `import { Factor } from './lib/factor'; export default (_: unknown, { n }: any) => n * Factor.Two;`,
    'saved.js': `\ufeff// Saved on Windows.\r\nexport default ${DOUBLE};\r\n`,
    'odd name 100% ü?.js': `export default ${DOUBLE};`,
    'odd name 100% ü.ts': `export default ${TYPED};`,
  };
  for (const [name, source] of Object.entries(modules)) box.write(name.split('#')[0], source);
  const works = [
    ...Object.keys(modules).map((name) => box.path(name)),
    box.write('c#/hash.js', `export default ${DOUBLE};`),
    pathToFileURL(box.path('esm.js')),
    `${pathToFileURL(box.path('named.mjs'))}#double`,
  ];
  const records = await Promise.all(works.map((work) => queued(box, work, { n: 21 })));
  for (const [index, { result, error }] of records.entries())
    assert.equal(result, 42, `${works[index]}: ${error?.message}`);
  assert.deepEqual(
    records.slice(0, 2).map(({ name, work }) => [name, work.module, work.export]),
    [
      ['esm', box.path('esm.js'), 'default'],
      ['double', box.path('named.mjs'), 'double'],
    ],
  );
});

test('a relative path is resolved at submission', async (t) => {
  const box = await sandbox(t);
  box.write('jobs/where.js', 'export default () => process.cwd();');
  const printed = await box.script(`
    const submitted = Task.execute('./jobs/where.js', {}, { cwd: 'jobs' });
    process.chdir('/');
    console.log((await Task.wait(await submitted)).result);`);
  assert.equal(printed, box.path('jobs'));
});

test('what is no module is refused at submission', async (t) => {
  const box = await sandbox(t);
  const paths = [
    box.path('missing.js'),
    box.path('missing.js#name'),
    box.dir,
    box.path('package.json/x.js'),
    'x'.repeat(5000),
    'a\0#b',
    '',
  ];
  for (const path of paths)
    await assert.rejects(box.manager.enqueue(path), { name: 'InvalidInputError', message: /^There is no file/ });
  for (const work of [undefined, null, 5, {}, ['ls'], Promise.resolve()]) {
    await assert.rejects(box.manager.run(work), /The work must be a module path, a function/);
  }
  assert.deepEqual([await box.manager.listTasks(), box.processes()], [[], []]);
});

test('a module that cannot be run fails with the cause', async (t) => {
  const box = await sandbox(t);
  const modules = {
    'named.js': ['export const resize = () => {};', /no function or class as its default export. It exports resize/],
    'typo.js#resze': ['export const resize = () => {};', /no function or class "resze". It exports resize/],
    'inherited.ts#toString': ['export const resize = () => {};', /no function or class "toString"/],
    'class.js': ['export default class Job {}', /Job can't be run. Give it a method handle/],
    'import.js': ['import "not-installed";', /not-installed/],
    'syntax.ts': ['export default (', /syntax\.ts/],
    'awaiting.cts': ['await 1;', /Top-level await.*\nSet "type": "module"/],
    'syntax.js': ['export default (;', /syntax\.js/],
  };
  for (const [name, [source, cause]] of Object.entries(modules)) {
    box.write(name.split('#')[0], source);
    const { status, error } = await queued(box, box.path(name));
    assert.equal(status, 'failed');
    assert.match(error.message, cause);
  }
  await box.manager.pause();
  const id = await box.manager.enqueue(box.write('deleted.js', 'export default () => {};'));
  rmSync(box.path('deleted.js'));
  await box.manager.resume();
  assert.match((await box.manager.waitForTask(id)).error.message, /deleted\.js/);
});

test('a class gives its attempts and its lock, in hand or by its path', async (t) => {
  const box = await sandbox(t);
  const file = box.write(
    'sync.js',
    `import { mkdirSync, rmdirSync } from 'node:fs';
    export default class Sync {
      static module = import.meta.url;
      getMaximumAttempts() { return 4; }
      getLockIdentifier({ folder }) { return folder; }
      async handle({ folder }) {
        mkdirSync(folder);
        await new Promise((resolve) => setTimeout(resolve, 300));
        rmdirSync(folder);
      }
    }`,
  );
  const { default: Sync } = await import(file);
  await box.manager.setConcurrency(4);
  const params = { folder: box.path('taken') };
  for (const { status, attempts, maxAttempts, history } of await Promise.all(
    [file, file, Sync].map((work) => queued(box, work, params)),
  )) {
    assert.deepEqual([status, attempts, maxAttempts, history.length], ['completed', 1, 4, 1]);
  }
  assert.equal((await queued(box, file, params, { retry: { attempts: 2 } })).maxAttempts, 2);
});
