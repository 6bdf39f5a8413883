import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { ROOT, sandbox } from './support/sandbox.js';

const manual = readdirSync(join(ROOT, 'docs')).filter((name) => name.endsWith('.md'));
const pages = ['README.md', ...manual.map((name) => `docs/${name}`)].map((path) => ({
  path,
  text: readFileSync(join(ROOT, path), 'utf8'),
}));

const samplesOf = (text) => [...text.matchAll(/^```ts\n([\s\S]*?)^```/gm)].map(([, code]) => code);
const withoutCode = (text) => text.replace(/^```[\s\S]*?^```|`[^`\n]+`/gm, '');

test('every code sample type-checks against the package', async (t) => {
  const box = await sandbox(t);
  for (const name of ['@types', 'mongodb'])
    symlinkSync(join(ROOT, 'node_modules', name), box.path(`node_modules/${name}`));
  const files = pages.flatMap(({ path, text }) =>
    samplesOf(text).map((code, index) => box.write(`${path}.${index + 1}.ts`, `${code}\nexport {};`)),
  );
  const compilerOptions = {
    strict: true,
    module: 'nodenext',
    target: 'es2023',
    types: ['node'],
    noEmit: true,
    skipLibCheck: true,
  };
  box.write('tsconfig.json', JSON.stringify({ compilerOptions, files }));

  const { code, stdout } = await box.start(join(ROOT, 'node_modules/.bin/tsc'), []).done;
  assert.ok(files.length > 10);
  assert.deepEqual({ code, stdout }, { code: 0, stdout: '' });
});

test("the README's first two samples run as they stand", async (t) => {
  const box = await sandbox(t);
  const [launch, follow] = samplesOf(pages[0].text).map((code, index) => box.write(`sample-${index}.js`, code));
  const id = (await box.start(process.execPath, [launch]).done).stdout.trim();
  const { stdout } = await box.start(process.execPath, [follow, id]).done;
  assert.match(stdout, /^page 1\n.*page 40\ncompleted \{ pages: 40 \}\n$/s);
});

test('every link leads somewhere, and the README lists every page', () => {
  const anchorsOf = (file) =>
    [...readFileSync(file, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w\s-]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = pages.flatMap(({ path, text }) =>
    [...withoutCode(text).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)]
      .filter(([, target, anchor]) => {
        const file = target ? join(ROOT, dirname(path), target) : join(ROOT, path);
        return !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor));
      })
      .map(([link]) => `${path}: ${link}`),
  );
  assert.deepEqual(broken, []);
  assert.deepEqual(
    manual.filter((name) => !pages[0].text.includes(`(docs/${name})`)),
    [],
  );
});
