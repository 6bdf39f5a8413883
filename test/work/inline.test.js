import assert from 'node:assert/strict';
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ROOT, sandbox } from '../support/sandbox.js';

const IMPORTS = "import { Task } from 'taskfork'; import { Blob } from 'node:buffer';";
const REQUIRES = "const { Task } = require('taskfork'); const { Blob } = require('node:buffer');";
const TSX = ['--import', import.meta.resolve('tsx')];

/** Each way to run a script: it takes the script's code and gives Node's arguments. */
const LAUNCHERS = {
  'an ES module': (box, code) => [box.write('app/main.js', IMPORTS + code)],
  'a CommonJS script': (box, code) => [box.write('app/main.cjs', REQUIRES + code)],
  'node -e': (_box, code) => ['-e', REQUIRES + code],
  'node -e as a module': (_box, code) => ['--input-type=module', '-e', IMPORTS + code],
  'TypeScript under tsx': (box, code) => [...TSX, box.write('app/main.ts', IMPORTS + code)],
  'CommonJS TypeScript under tsx': (box, code) => [
    ...TSX,
    box.write('app/package.json', '{}') && box.write('app/main.ts', IMPORTS + code),
  ],
};

const PORTABLE = [
  '(handler, { n }) => n * 2',
  'async function named(handler, { n }) { const twice = (x) => x * 2; return twice(n); }',
  'function again(handler, { n }) { return n === 21 ? again(handler, { n: 42 }) : n; }',
  '({ async method(handler, { n }) { return n * 2; } }).method',
  'class { #factor = 2; static label = "x"; handle({ n }) { return n * this.#factor; } }',
  '(handler, { n: outer }) => { const words = { helper: "outer, this and import.meta" }; return words.helper && outer * 2; }',
  '({ method() { return "import.meta".length + 31; } }).method',
  '() => new URL("http://a/42").pathname.slice(1) * structuredClone(1) * Buffer.from("a").length * Math.sign(performance.now())',
  'async () => (await import("node:path")).basename("/42") * 1',
  'async () => (await import("./sibling.mjs")).answer',
  'async () => (await import("local-package")).default',
];

const CAPTURING = [
  ['() => outer', 'outer'],
  ['() => [1].map(() => ({ outer }))', 'outer'],
  ['(handler, { n = outer }) => n', 'outer'],
  ['() => helper()', 'helper'],
  ['() => hoisted', 'hoisted'],
  ['() => planted()', 'planted'],
  ['() => new Blob().size', /Blob|buffer/],
  ['() => Task.list()', /Task|taskfork/],
  ['class extends Base { handle() {} }', 'Base'],
  ['new (class { work = () => this.secret; })().work', 'this'],
];

const PROGRAM = `
  const outer = 1; var hoisted = 2; function helper() {} class Base {} globalThis.planted = () => {};
  const outcomeOf = (work) => Task.execute(work, { n: 21 }).then((id) => Task.wait(id)).then(
    ({ result, error }) => result ?? 'failed: ' + error.message,
    (error) => error.message,
  );
  Promise.all([${[...PORTABLE, ...CAPTURING.map(([source]) => source)].join(',\n')}].map(outcomeOf))
    .then((outcomes) => console.log(JSON.stringify(outcomes)));`;

for (const [name, launcher] of Object.entries(LAUNCHERS)) {
  test(`a function in ${name} travels as source, unless it uses something around it`, async (t) => {
    const box = await sandbox(t);
    box.write('app/sibling.mjs', 'export const answer = 42;');
    box.write('app/node_modules/local-package/index.js', 'module.exports = 42;');
    const args = launcher(box, PROGRAM);
    const { stdout, stderr } = await box.start(process.execPath, args, {
      cwd: args.includes('-e') ? box.path('app') : box.dir,
    }).done;
    assert.equal(stderr, '');

    const outcomes = JSON.parse(stdout);
    for (const source of PORTABLE) assert.equal(outcomes.shift(), 42, source);
    for (const [source, variable] of CAPTURING) {
      const refusal = /^The work uses "(.+)" from outside itself.*in params, or export the function/.exec(outcomes[0]);
      assert.ok(refusal?.[1].match(variable), `${source} gave: ${outcomes.shift()}`);
    }
    assert.equal((await box.manager.getMetrics()).totalTasks, PORTABLE.length);
  });
}

test('a function under tsx can import TypeScript', async (t) => {
  const box = await sandbox(t);
  box.write('lib.ts', 'export const answer: number = 42;');
  const main = box.write(
    'main.ts',
    `${IMPORTS} console.log((await Task.wait(await Task.run(async () => (await import('./lib.js')).answer))).result);`,
  );
  assert.equal((await box.start(process.execPath, [...TSX, main]).done).stdout, '42\n');
});

for (const target of ['es2016', 'es2022']) {
  test(`a function that tsc compiled to ${target} CommonJS can import`, async (t) => {
    const box = await sandbox(t);
    box.write('lib.ts', 'export default 42 as number;');
    const source = `import { Task } from 'taskfork';
      const work = async () => {
        const path = await import('node:path');
        try { await import('not-installed'); } catch { return [path.sep, path.default.sep, (await import('./lib')).default]; }
      };
      Task.run(work).then((id) => Task.wait(id)).then(({ result, error }) => console.log(JSON.stringify(error ?? result)));`;
    box.write('package.json', '{}');
    const flags = ['--target', target, '--module', 'commonjs', '--noCheck', '--noResolve'];
    await box.start(join(ROOT, 'node_modules/.bin/tsc'), [...flags, box.write('main.ts', source)]).done;
    // Under its TypeScript name, as ts-node runs it.
    renameSync(box.path('main.js'), box.path('main.ts'));
    const start = "require.extensions['.ts'] = require.extensions['.js']; require('./main.ts');";
    const { stdout, stderr } = await box.start(process.execPath, ['-e', start]).done;
    assert.equal(stdout, '["/","/",42]\n', stderr);
  });
}

test('a function that Vitest compiled can import', async (t) => {
  const box = await sandbox(t);
  const file = box.write('src/lib.mjs', 'export const answer = 42;');
  const main = box.write(
    'test/main.js',
    `${IMPORTS} const __vite_ssr_dynamic_import__ = () => {};
    const id = await Task.run(async () => [
      (await __vite_ssr_dynamic_import__('node:path')).sep,
      (await __vite_ssr_dynamic_import__('/src/lib.mjs')).answer,
      (await __vite_ssr_dynamic_import__('/@fs${file}')).answer,
    ]);
    console.log(JSON.stringify((await Task.wait(id)).result));`,
  );
  const { stdout, stderr } = await box.start(process.execPath, [main]).done;
  assert.equal(stdout, '["/",42,42]\n', stderr);
});

test('a function runs in the mode of its script, strict or not', async (t) => {
  const box = await sandbox(t);
  const resultOf = async (head, work) => {
    const run = `Task.run(${work}).then((id) => Task.wait(id)).then(({ result, error }) => console.log(error?.name ?? result));`;
    const { stdout, stderr } = await box.start(process.execPath, [
      box.write(head === IMPORTS ? 'main.js' : 'main.cjs', head + run),
    ]).done;
    return (stdout + stderr).trim();
  };
  const undeclared = '() => { total = 42; return total; }';
  assert.equal(await resultOf(REQUIRES, undeclared), '42');
  assert.equal(await resultOf(`'use strict'; ${REQUIRES}`, undeclared), 'ReferenceError');
  assert.equal(await resultOf(IMPORTS, undeclared), 'ReferenceError');
  box.write('old.cjs', 'module.exports = function () { const package = 052; return package; };');
  assert.equal(await resultOf(IMPORTS, "(await import('./old.cjs')).default"), '42');
});

test('the modules that node -e makes global count as outside the function', async (t) => {
  const box = await sandbox(t);
  const { stderr } = await box.start(process.execPath, [
    '-e',
    "require('taskfork').Task.run(() => fs.readdirSync('.'))",
  ]).done;
  assert.match(stderr, /The work uses "fs" from outside itself/);
});

test('the same text is judged again where its names mean something else', async (t) => {
  const box = await sandbox(t);
  await box.manager.pause();
  const submit = 'export default (manager) => manager.enqueue(() => crypto.randomUUID());';
  const global = await import(box.write('global.js', submit));
  const shadowed = await import(box.write('shadowed.js', `const crypto = {}; ${submit}`));
  await global.default(box.manager);
  await assert.rejects(shadowed.default(box.manager), /uses "crypto"/);
});

test('a function with no source to send is refused before the fork', async (t) => {
  const box = await sandbox(t);
  await assert.rejects(box.manager.run(function work() {}.bind(null)), /bound or built-in function/);
  await assert.rejects(
    box.manager.run(() => import.meta.url),
    /uses "import\.meta"/,
  );
  await assert.rejects(
    box.manager.run(
      {
        method() {
          return import.meta.url;
        },
      }.method,
    ),
    /uses "import\.meta"/,
  );
  assert.deepEqual(box.processes(), []);
});
