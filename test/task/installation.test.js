// How a worker finds taskfork's own dependencies.
import assert from 'node:assert/strict';
import { realpathSync } from 'node:fs';
import { test } from 'node:test';
import { build } from 'esbuild';
import { sandbox } from '../support/sandbox.js';

test('variables that are meant for a cross-compiling task do not mislead its worker', async (t) => {
  const box = await sandbox(t);
  const work = box.write('arch.js', 'export default () => process.env.npm_config_arch;');
  const printed = await box.script(`
    const options = { env: { npm_config_arch: 'mips', npm_config_platform: 'win32' } };
    const work = ${JSON.stringify(work)};
    for (const id of [await Task.run(work, {}, options), await Task.execute(work, {}, options)]) {
      console.log((await Task.wait(id)).result);
    }`);
  assert.equal(printed, 'mips\nmips');
});

test('dependencies that are symbolic links are loaded from their real places', async (t) => {
  const box = await sandbox(t);
  box.copyPackage('copy');
  box.write('copy/loaded.cjs', 'module.exports = () => Object.keys(require.cache);');
  const script = box.write(
    'copy/main.js',
    `import { Task } from 'taskfork';
    console.log(JSON.stringify((await Task.wait(await Task.run('./copy/loaded.cjs'))).result));`,
  );
  const files = JSON.parse((await box.start(process.execPath, [script]).done).stdout);
  assert.ok(files.some((file) => file.includes('node_modules')));
  for (const file of files) assert.equal(file, realpathSync(file));
});

test('inside a bundle, taskfork says to mark it as external', async (t) => {
  const box = await sandbox(t);
  const mains = {
    'imports.js': "import { Task } from 'taskfork'; Task.list();",
    'requires.cjs': "require('taskfork');",
  };
  for (const [name, source] of Object.entries(mains)) {
    const outfile = box.path('out/main.cjs');
    await build({ entryPoints: [box.write(name, source)], outfile, bundle: true, platform: 'node', logLevel: 'error' });
    assert.match((await box.start(process.execPath, [outfile]).done).stderr, /^If a bundler .* external/m);
  }
});
