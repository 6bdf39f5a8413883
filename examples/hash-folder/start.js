// Detaches the job, prints its id and exits.
// Usage: node start.js <folder>
import { resolve } from 'node:path';
import { Task } from 'taskfork';

const folder = resolve(process.argv[2] ?? '.');
console.log(await Task.run(new URL('hash.js', import.meta.url), { folder }, { name: 'hash-folder' }));
