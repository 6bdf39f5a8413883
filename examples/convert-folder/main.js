// Converts a folder's files to Brotli, four at a time and with retries, while "taskfork wait" shows the progress.
// Usage: node main.js <source folder> <target folder>
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Task } from 'taskfork';

const [from, to] = process.argv.slice(2);
if (!to) {
  console.error('Usage: node main.js <source folder> <target folder>');
  process.exit(2);
}

const files = readdirSync(from, { withFileTypes: true }).filter((entry) => entry.isFile());
if (files.length === 0) {
  console.error(`There are no files in ${from}.`);
  process.exit(1);
}
mkdirSync(to, { recursive: true });

const group = Task.group().concurrency(4).allowFailures();
for (const { name } of files) {
  const params = { source: resolve(from, name), target: resolve(to, `${name}.br`) };
  group.add(new URL('convert.js', import.meta.url), params, { name, retry: { attempts: 5, delay: 1000 } });
}
await group.dispatch();

// The tasks no longer need this process. After Ctrl-C, the same command picks the progress up again.
console.log(`taskfork wait --group ${group.name}`);
const taskfork = fileURLToPath(new URL('bin/taskfork.js', import.meta.resolve('taskfork/package.json')));
process.exitCode =
  spawnSync(process.execPath, [taskfork, 'wait', '--group', group.name], { stdio: 'inherit' }).status ?? 1;
