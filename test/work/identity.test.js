import assert from 'node:assert/strict';
import { test } from 'node:test';
import { sandbox } from '../support/sandbox.js';

const MODULE = 'static module = import.meta.url;';
const marked = (source) => `Object.assign(${source}, { module: import.meta.url })`;
const INHERITED = /^failed: .* does not export .* a module property of its own/;

const FILES = {
  base: `export class Base { ${MODULE} handle() { return 'base'; } }
    export class Near extends Base { handle() { return 'near'; } }
    export default class extends Base { handle() { return 'anonymous'; } }`,
  child: `import { Base } from './base.js';
    export default class extends Base { handle() { return 'child'; } }
    export class Near extends Base { handle() { return 'far'; } }
    export class Own extends Base { ${MODULE} handle() { return 'own'; } }`,
  mixin: 'export const loud = (Base) => class extends Base { handle() { return super.handle().toUpperCase(); } };',
  wrapped: `import { loud } from './mixin.js'; export default loud(class { ${MODULE} handle() { return 'wrapped'; } });`,
  mixed: `export default function purge() { return 'purged'; }
    export const preview = ${marked("() => 'previewed'")};`,
  unnamed: `export default ${marked("() => 'unnamed'")};`,
  factory: `const sized = (size) => class Resize { ${MODULE} handle() { return size; } };
    export const Large = sized('large'), Small = sized('small');`,
  minified: `class a { ${MODULE} handle() { return 'a'; } } class b { ${MODULE} handle() { return 'b'; } }
    export { a as b, b as a, a as again };`,
  hidden: `export default () => 'default'; export const hidden = () => ${marked("() => 'hidden'")};`,
  handlers: `import { FileHandler } from 'taskfork';
    export default class Logs extends FileHandler { ${MODULE} }
    export const Loud = (() => class extends Logs { tag = 'loud'; })();`,
  far: "import Logs from './handlers.js'; export default class extends Logs {}",
};

const CASES = [
  ['base.Near', /^near$/],
  ['base.default', /^anonymous$/],
  ['child.default', INHERITED],
  ['child.Near', INHERITED],
  ['child.Own', /^own$/],
  ['wrapped.default', /^WRAPPED$/],
  ['mixed.preview', /^previewed$/],
  ['unnamed.default', /^unnamed$/],
  ['factory.Small', /^failed: .* several exports .*"Resize".*: Large, Small\. Give each a name/],
  ['minified.b', /^a$/],
  ['hidden.hidden()', /^failed: .* does not export the anonymous function/],
  ["new handlers.Loud({ dir: 'logs' }), (handler) => handler.tag", /^loud$/],
  ["new far.default({ dir: 'logs' }), () => {}", INHERITED],
];

const OUTCOME_OF = `const outcomeOf = (...task) => Task.run(...task).then((id) => Task.wait(id)).then(
  ({ result, error }) => result ?? 'failed: ' + error.message,
  (error) => 'refused: ' + error.message,
);`;

for (const [extension, flags] of Object.entries({ js: [], ts: ['--import', import.meta.resolve('tsx')] })) {
  test(`a class or function from a .${extension} module runs as itself, or not at all`, async (t) => {
    const box = await sandbox(t);
    for (const [name, source] of Object.entries(FILES)) box.write(`${name}.${extension}`, source);
    const main = box.write(
      `main.${extension}`,
      `import { Task } from 'taskfork';
      ${Object.keys(FILES)
        .map((name) => `import * as ${name} from './${name}.js';`)
        .join('\n')}
      ${OUTCOME_OF}
      ${CASES.map(([task]) => `console.log(await outcomeOf(${task}));`).join('\n')}`,
    );
    const { stdout, stderr } = await box.start(process.execPath, [...flags, main]).done;
    const outcomes = stdout.split('\n');
    for (const [index, [task, expected]] of CASES.entries()) {
      assert.match(outcomes[index], expected, `${task} gave: ${outcomes[index]}${stderr}`);
    }
  });
}

test('source text tells apart what has the same name', async (t) => {
  const box = await sandbox(t);
  box.write(
    'jobs.js',
    `export const one = ${marked("() => 'one'")}, two = ${marked("() => 'two'")};
    export class Job { ${MODULE} handle() { return 'exported'; } }
    export const local = () => class Job { ${MODULE} handle() { return 'local'; } };`,
  );
  const printed = await box.script(`
    import { one, two, Job, local } from './jobs.js';
    ${OUTCOME_OF}
    for (const work of [one, two, Job, local()]) console.log(await outcomeOf(work));`);
  assert.match(printed, /^one\ntwo\nexported\nfailed: .* does not export the function or class "Job"/);
});

test('a class that is edited while its task waits runs as it is now', async (t) => {
  const box = await sandbox(t);
  const write = (result) => box.write('job.js', `export default class { ${MODULE} handle() { return ${result}; } }`);
  await box.manager.pause();
  const id = await box.manager.enqueue((await import(write(1))).default);
  write(2);
  await box.manager.resume();
  assert.equal((await box.manager.waitForTask(id)).result, 2);
});
