import assert from 'node:assert/strict';
import { cpSync, existsSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { EXTRA_CERTIFICATES, ROOT, sandbox } from '../support/sandbox.js';

const NOT_SOURCES = ['.git', 'node_modules', 'dist', 'bench'];

/** An empty project, and beside it a copy of the sources: packing rebuilds dist/, which other tests are using. */
async function prepare(t) {
  const box = await sandbox(t, { env: { NODE_EXTRA_CA_CERTS: EXTRA_CERTIFICATES } });
  rmSync(box.path('node_modules'), { recursive: true });
  for (const name of readdirSync(ROOT).filter((entry) => !NOT_SOURCES.includes(entry))) {
    cpSync(join(ROOT, name), box.path(`source/${name}`), { recursive: true });
  }
  cpSync(new URL('consumer', import.meta.url), box.path('app'), { recursive: true });
  box.write('app/package.json', '{ "type": "module", "private": true }');

  const run = async (folder, program, ...args) => {
    const { code, stdout, stderr } = await box.start(program, args, { cwd: box.path(folder) }).done;
    assert.equal(code, 0, `${program} ${args.join(' ')}\n${stdout}${stderr}`);
    return stdout.trim();
  };
  const install = (spec) => run('app', 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', spec);
  return { box, run, install };
}

async function checkInstalled(t, box, run) {
  await t.test('the library runs a task, imported and required', async () => {
    assert.equal(await run('app', process.execPath, 'import.js'), '42');
    assert.equal(await run('app', process.execPath, 'require.cjs'), '42');
  });

  await t.test('the command runs a task', async () => {
    const taskfork = (...args) => run('app', box.path('app/node_modules/.bin/taskfork'), ...args);
    assert.match(await taskfork('run', '-f', '--name', '写真', '--', 'echo', 'hello'), /^\w+\nhello$/);
    assert.match(await taskfork('list'), /写真 +completed/);
    assert.match(await taskfork('--version'), /^\d+\.\d+\.\d+/);
  });

  await t.test('a strict TypeScript project gets inferred params and results, and wrong ones are rejected', () =>
    run('app', join(ROOT, 'node_modules/.bin/tsc')),
  );

  await t.test('a CommonJS TypeScript project gets the types too', () =>
    run('app', join(ROOT, 'node_modules/.bin/tsc'), '-p', 'tsconfig.commonjs.json'),
  );

  await t.test('an inline function belongs to its script, and stack traces name no folder of the build', async () => {
    box.write(
      'app/inline.js',
      `import { Task } from 'taskfork';
      const { work, error } = await Task.wait(await Task.run(() => null.field));
      console.log(JSON.stringify([work.script, error.stack]));`,
    );
    const [script, stack] = JSON.parse(await run('app', process.execPath, 'inline.js'));
    assert.equal(script, box.path('app/inline.js'));
    assert.match(stack, /\(taskfork:entry-worker/);
  });

  await t.test('the schema and the dashboard are shipped, and the tests are not', () => {
    const has = (name) => existsSync(box.path(`app/node_modules/taskfork/${name}`));
    assert.deepEqual(['dist/schema.json', 'dist/dashboard', 'test'].map(has), [true, true, false]);
  });
}

test('installed from npm pack', async (t) => {
  const { box, run, install } = await prepare(t);
  symlinkSync(join(ROOT, 'node_modules'), box.path('source/node_modules'));
  const tarball = (await run('source', 'npm', 'pack', '--silent')).split('\n').at(-1);
  await install(box.path(`source/${tarball}`));
  await checkInstalled(t, box, run);
});

test('installed from a git URL', async (t) => {
  const { box, run, install } = await prepare(t);
  const settings = ['user.name=test', 'user.email=test@example.com', 'commit.gpgsign=false'].flatMap((setting) => [
    '-c',
    setting,
  ]);
  for (const args of [['init'], ['add', '.'], ['commit', '--no-verify', '-m', 'All']])
    await run('source', 'git', ...settings, ...args);
  await install(`git+file://${box.path('source')}`);
  await checkInstalled(t, box, run);
});
