// Submitters' environments hold secrets, so they stay in private files on their own host, whatever the queue is.
import { realpathSync, statSync } from 'node:fs';
import { listFolder, readTextFile, removeFile, replaceFile } from '../common/files.ts';
import { inheritableEnvironment } from '../process/marker.ts';
import { readEnvFile } from './env-file.ts';
import type { Home } from './home.ts';

const FOLDER = 'environments';

export function saveEnvironment(home: Home, name: string, json: string): void {
  try {
    home.create();
    replaceFile(home.path(FOLDER, name), json, { sync: true });
  } catch (error) {
    throw home.unusable(error);
  }
}

interface Surroundings {
  cwd: string;
  environment?: string;
  env?: Record<string, string>;
  envFile?: string;
}

/**
 * The environment for a task: its submitter's where this host has that and otherwise our own, plus its `env` option.
 * A submitter passes its own as `saved`, since that may have no file yet.
 */
export function environmentFor(
  home: Home,
  { cwd, environment, env, envFile }: Surroundings,
  saved = environment && readTextFile(home.path(FOLDER, environment)),
): Record<string, string> {
  const inherited: Record<string, string> = {
    ...(saved === undefined ? inheritableEnvironment() : JSON.parse(saved)),
    ...(envFile && readEnvFile(envFile)),
  };
  // Shells correct PWD for themselves, but make and others believe it.
  return { ...inherited, PWD: spellingOf(cwd, inherited.PWD), ...env, ...home.variables };
}

/** The preferred path if it leads to this folder, as one through a symlink may. Otherwise the folder's own. */
function spellingOf(folder: string, preferred: string | undefined): string {
  if (preferred === folder || !preferred?.startsWith('/')) return folder;
  try {
    return realpathSync.native(preferred) === realpathSync.native(folder) ? preferred : folder;
  } catch {
    return folder;
  }
}

export function removeEnvironment(home: Home, name: string): void {
  removeFile(home.path(FOLDER, name));
}

export function environmentsSavedBefore(home: Home, time: number): string[] {
  const names = listFolder(home.path(FOLDER));
  return names.filter((name) => (statSync(home.path(FOLDER, name), { throwIfNoEntry: false })?.mtimeMs ?? time) < time);
}
