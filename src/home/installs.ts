// The copies of taskfork that use a home. Its manager serves them all, and may outlive the one that it came from.
import { existsSync, statSync } from 'node:fs';
import { readJsonNote, replaceFile } from '../common/files.ts';
import { builtFile } from '../common/require.ts';
import { sqliteAddon } from '../common/sqlite.ts';
import type { Home } from './home.ts';

export interface Install {
  node: string;
  /** The manager's entry. */
  script: string;
  /** Stands for the packages that it depends on. */
  addon: string;
  /** Of the script. Another user could put a file where a deleted one was. */
  owner: number;
}

const FILE = 'installs.json';
const MOST_KEPT = 20;

let own: Install | undefined;
const offeredTo = new Set<string>();

/** As it was when first asked for. */
function ownInstall(): Install {
  if (own) return own;
  const script = builtFile('manager.cjs');
  own = { node: process.execPath, script, addon: sqliteAddon(), owner: statSync(script).uid };
  return own;
}

/** Offers this copy as a successor to the manager's. A failure only means one offer fewer. */
export function offerInstall(home: Home): void {
  if (offeredTo.has(home.queueDir)) return;
  offeredTo.add(home.queueDir);
  try {
    const [install, offered] = [ownInstall(), offeredInstalls(home)];
    if (offered.some((other) => JSON.stringify(other) === JSON.stringify(install))) return;
    replaceFile(home.path(FILE), JSON.stringify({ installs: [install, ...offered].slice(0, MOST_KEPT) }));
  } catch {}
}

/** This process's own copy if that is whole, and otherwise the newest that is. */
export function wholeInstall(home: Home): Install | undefined {
  return own && isWhole(own) ? own : offeredInstalls(home).find(isWhole);
}

/** Gives a check of whether this process's files are still there, and have not been installed anew. */
export function watchInstall(): () => boolean {
  const install = ownInstall();
  const stampOf = (): string => {
    const stats = statSync(install.script, { throwIfNoEntry: false });
    return `${stats?.ino} ${stats?.birthtimeMs}`;
  };
  const stamp = stampOf();
  return () => isWhole(install) && stampOf() === stamp;
}

function offeredInstalls(home: Home): Install[] {
  return readJsonNote<{ installs: Install[] }>(home.path(FILE))?.installs ?? [];
}

function isWhole({ node, script, addon, owner }: Install): boolean {
  return [node, script, addon].every(existsSync) && statSync(script, { throwIfNoEntry: false })?.uid === owner;
}
