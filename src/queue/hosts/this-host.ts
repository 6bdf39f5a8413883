import { existsSync, lstatSync, readlinkSync, realpathSync, symlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { steadyNow } from '../../common/clock.ts';
import { digestOf } from '../../common/digest.ts';
import { codeOf, unlessMissing } from '../../common/errors.ts';
import { newId } from '../../common/ids.ts';
import type { Home } from '../../home/home.ts';
import type { Host } from '../contract.ts';
import { savedSettings, settingsFrom } from './settings.ts';

const REREAD_MS = 200;

/** Gives this host as it is now, so that workers and managers that are running follow a change of its settings. */
export function followHost(home: Home, defaultSlots: number): () => Host {
  const id = hostIdOf(home);
  const project = unlessMissing(() => projectAround(process.cwd()));
  const fromVariables = savedSettings(home)?.hasJoined ? undefined : settingsFrom({});

  const describe = (): Host => {
    const saved = savedSettings(home);
    const settings = saved?.hasJoined ? saved : (fromVariables ?? saved ?? settingsFrom({}));
    // A host that has left may still be running tasks.
    const { name = saved?.name ?? hostname(), root = saved?.root, groups, leaseMs, hasJoined } = settings;
    const sourceRoot = root === undefined ? project : unlessMissing(() => realpathSync(root));
    return { id, name, defaultSlots, groups, isGuest: !hasJoined, root, sourceRoot, leaseMs };
  };
  let known = { host: describe(), at: steadyNow() };
  return () => {
    if (steadyNow() - known.at > REREAD_MS) known = { host: describe(), at: steadyNow() };
    return known.host;
  };
}

/** A random token in the home, and what tells the home from a copy of it, as in a container image. */
function hostIdOf(home: Home): string {
  const file = home.path('host-id');
  home.create();
  try {
    // A link is made whole in one step, and only if there is none.
    symlinkSync(newId(), file);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw home.unusable(error);
  }
  // A Mac's name changes with its network.
  const machine = process.platform === 'darwin' ? '' : hostname();
  return digestOf(JSON.stringify([readlinkSync(file), lstatSync(file).ino, machine]));
}

/** The nearest folder with a package.json, or else the folder itself. */
function projectAround(start: string): string {
  for (let folder = start; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, 'package.json'))) return folder;
  }
  return start;
}
