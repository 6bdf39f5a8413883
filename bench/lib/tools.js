// Getting hold of the peers.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { findProgram } from '../../test/support/programs.js';

const WAYS_TO_GET = {
  'redis-server': 'apt install redis-server',
  parallel: 'apt install parallel',
  tsp: 'apt install task-spooler',
  pueue: 'micromamba install -c conda-forge pueue',
  pueued: 'micromamba install -c conda-forge pueue',
  mongod: 'micromamba install -c conda-forge mongodb',
};

export class MissingTool extends Error {}

export const benchFile = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));

export function requireTool(name) {
  if (findProgram(name)) return;
  throw new MissingTool(`${name} is not on PATH. Get it with \`${WAYS_TO_GET[name]}\`.`);
}

const readManifest = (folder) => JSON.parse(readFileSync(benchFile(`${folder}/package.json`), 'utf8'));

export const { dependencies: PEER_VERSIONS } = readManifest('.');

export function installPeers() {
  const isInstalled = ([name, version]) =>
    existsSync(benchFile(`node_modules/${name}`)) && readManifest(`node_modules/${name}`).version === version;
  if (Object.entries(PEER_VERSIONS).every(isInstalled)) return;
  const stdio = ['ignore', process.stderr, process.stderr];
  execSync('npm ci --prefix . --ignore-scripts --no-audit --no-fund', { cwd: benchFile('.'), stdio });
}
