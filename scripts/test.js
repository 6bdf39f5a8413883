// Runs the test files under the given paths, or all of them.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';

const filesIn = (path) =>
  path.endsWith('.js')
    ? [path]
    : readdirSync(path, { recursive: true })
        .filter((name) => name.endsWith('.test.js'))
        .map((name) => join(path, name));

const paths = process.argv.length > 2 ? process.argv.slice(2) : ['test'];
const flags = ['--import=tsx', '--test', '--test-reporter=spec', '--test-concurrency=2', '--test-timeout=600000'];
const { status } = spawnSync(process.execPath, [...flags, ...paths.flatMap(filesIn).sort()], { stdio: 'inherit' });
process.exitCode = status ?? 1;
