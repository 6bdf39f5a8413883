// Submitters' environments hold secrets, so they stay in private files on their own host, whatever the queue is.
import { statSync } from 'node:fs';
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

/** The environment for a task: its submitter's where this host has that and otherwise our own, plus its `env` option. */
export function environmentFor(
  home: Home,
  { environment, env, envFile }: { environment?: string; env?: Record<string, string>; envFile?: string },
): Record<string, string> {
  const saved = environment === undefined ? undefined : readTextFile(home.path(FOLDER, environment));
  return {
    ...(saved === undefined ? inheritableEnvironment() : JSON.parse(saved)),
    ...(envFile && readEnvFile(envFile)),
    ...env,
    ...home.variables,
  };
}

export function removeEnvironment(home: Home, name: string): void {
  removeFile(home.path(FOLDER, name));
}

export function environmentsSavedBefore(home: Home, time: number): string[] {
  const names = listFolder(home.path(FOLDER));
  return names.filter((name) => (statSync(home.path(FOLDER, name), { throwIfNoEntry: false })?.mtimeMs ?? time) < time);
}
