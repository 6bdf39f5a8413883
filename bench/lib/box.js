// Each measurement has a sandbox of its own: a folder, a home, and processes that end with it.
import { sandbox } from '../../test/support/sandbox.js';
import { benchFile } from './tools.js';

export async function inBox(use, options) {
  const box = await sandbox({ after() {} }, options);
  try {
    return await use(box);
  } finally {
    await box.destroy();
  }
}

/** What a child that was started in a box prints. It must succeed. */
export async function outputOf(child) {
  const { code, signal, stdout, stderr } = await child.done;
  if (code === 0) return stdout;
  throw new Error(`${child.spawnargs.join(' ').slice(0, 200)} ended with ${code ?? signal}:\n${stderr}`);
}

/** Resolves to the pattern's first match in what a running child has printed. */
export function untilPrinted(child, pattern) {
  return new Promise((resolve, reject) => {
    child.stdout.on('data', () => {
      const match = pattern.exec(child.output.stdout);
      if (match) resolve(match[0]);
    });
    outputOf(child).then((text) => reject(new Error(`${child.spawnfile} ended too soon:\n${text}`)), reject);
  });
}

/** Calls an export of a module, such as `sides/bullmq.js#drain`, in a new process of the box, and gives its result. */
export async function callIn(box, exported, params = {}) {
  const [file, name] = exported.split('#');
  const args = [benchFile('lib/call.js'), benchFile(file), name, JSON.stringify(params)];
  return JSON.parse(await outputOf(box.start(process.execPath, args)));
}
