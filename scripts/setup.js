// Makes a fresh clone ready to run: installs the dependencies if they are missing, then builds.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

if (!existsSync('node_modules/esbuild')) execSync('npm ci --include=dev --ignore-scripts', { stdio: 'inherit' });
execSync('npm run --silent prepare', { stdio: 'inherit' });
