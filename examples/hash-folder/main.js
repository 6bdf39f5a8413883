// Hashes a folder's files in a detached task. One process starts it and exits, and another follows it.
// Usage: npm start -- [folder]
import { execFileSync, spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));
// npm runs scripts in the package's folder, and says in INIT_CWD where it was called from.
const folder = resolve(process.env.INIT_CWD ?? '.', process.argv[2] ?? beside('../../src'));

const id = execFileSync(process.execPath, [beside('start.js'), folder], { encoding: 'utf8' }).trim();
console.log(`start.js has detached task ${id} for ${folder}, and has exited. Now follow.js attaches to it.`);

process.exitCode = spawnSync(process.execPath, [beside('follow.js'), id], { stdio: 'inherit' }).status ?? 1;
