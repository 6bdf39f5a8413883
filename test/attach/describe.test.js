import assert from 'node:assert/strict';
import { test } from 'node:test';
import { sandbox } from '../support/sandbox.js';

async function handlerClass(box, name, members) {
  const source = `import { FileHandler } from 'taskfork';
    export default class ${name} extends FileHandler { static module = import.meta.url; ${members} }`;
  return (await import(box.write(`${name}.js`, source))).default;
}

test('a handler that would be rebuilt with other options is refused', async (t) => {
  const box = await sandbox(t);
  const constructors = {
    Tenant: ["constructor({ root, tenant }) { super({ dir: root + '/' + tenant }); }", 'changes "dir"'],
    Nested: ["constructor({ root, dir = root }) { super({ dir: dir + '/logs' }); }", 'changes "dir"'],
    Mutating: ["constructor(o) { o.dir ??= o.root; o.tenant += '!'; super(o); }", 'changes "tenant"'],
    Throwing: ['constructor({ root }) { super({ dir: root.trim() }); }', 'throws'],
  };
  for (const [name, [members, problem]] of Object.entries(constructors)) {
    const Own = await handlerClass(box, name, members);
    const task = { handler: new Own({ root: box.dir, tenant: 'acme' }) };
    await assert.rejects(
      box.manager.enqueue(() => {}, {}, task),
      { name: 'InvalidInputError', message: new RegExp(`class ${name} .* constructor ${problem}.* Have it pass on`) },
    );
  }
  assert.deepEqual(await box.manager.listTasks(), []);
});

test('a handler may fill in defaults, even ones that differ each time', async (t) => {
  const box = await sandbox(t);
  const Own = await handlerClass(
    box,
    'Defaults',
    'constructor({ at = new Date(), ...rest }) { super({ run: crypto.randomUUID(), ...rest, at, builtAt: performance.now() }); }',
  );
  const handler = new Own({ dir: box.path('logs') });
  const id = await box.manager.enqueue(({ options }) => options.run, {}, { handler });
  assert.equal((await box.manager.waitForTask(id)).result, handler.options.run);
});
