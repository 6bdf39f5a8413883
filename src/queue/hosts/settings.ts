// What a host says about itself. Workers run in their submitters' environments, so a host that has joined keeps its
// settings in its home.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { expectKey, refuse } from '../../common/expect.ts';
import { readTextFile, replaceFile } from '../../common/files.ts';
import type { Home } from '../../home/home.ts';

interface HostSettings {
  name?: string;
  root?: string;
  groups?: string[];
  leaseMs: number;
  hasJoined?: boolean;
}

/** As flags and variables give them: `groups` is a comma list. */
export interface HostOptions {
  host?: string;
  root?: string;
  groups?: string;
}

const FILE = 'host.json';
const DEFAULT_LEASE_MS = 60_000;
const LEAST_LEASE_MS = 1000;
const LONGEST_LEASE_MS = 24 * 60 * 60 * 1000;

/** The options, and for those that are not given, the variables. */
export function settingsFrom(options: HostOptions): HostSettings {
  const { TASKFORK_HOST, TASKFORK_ROOT, TASKFORK_GROUPS, TASKFORK_LEASE_MS } = process.env;
  const { host = TASKFORK_HOST, root = TASKFORK_ROOT, groups = TASKFORK_GROUPS } = options;
  return {
    name: host?.trim() ? expectKey(host.trim(), 'The host’s name (TASKFORK_HOST or --host)') : undefined,
    root: root ? expectFolder(root) : undefined,
    groups: groups?.trim() ? expectGroups(groups) : undefined,
    leaseMs: TASKFORK_LEASE_MS ? expectLease(TASKFORK_LEASE_MS) : DEFAULT_LEASE_MS,
  };
}

/** The variables that give a manager the settings that this host has now. */
export function variablesOfHost(home: Home): Record<string, string> {
  const saved = savedSettings(home);
  const { name, root, groups, leaseMs } = saved?.hasJoined ? saved : settingsFrom({});
  return {
    ...(name && { TASKFORK_HOST: name }),
    ...(root && { TASKFORK_ROOT: root }),
    ...(groups && { TASKFORK_GROUPS: groups.join(',') }),
    TASKFORK_LEASE_MS: String(leaseMs),
  };
}

export function savedSettings(home: Home): HostSettings | undefined {
  const text = readTextFile(home.path(FILE));
  return text === undefined ? undefined : JSON.parse(text);
}

export function saveSettings(home: Home, settings: HostSettings): void {
  replaceFile(home.path(FILE), JSON.stringify(settings), { sync: true });
}

function expectFolder(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return resolve(path);
  return refuse('The root (TASKFORK_ROOT or --root)', 'the folder that holds the project’s code on this host', path);
}

function expectGroups(list: string): string[] {
  const names = list.split(',').flatMap((name) => name.trim() || []);
  return names.length > 0 ? names : refuse('The groups (TASKFORK_GROUPS or --groups)', 'a comma list of names', list);
}

function expectLease(text: string): number {
  if (Number(text) >= LEAST_LEASE_MS && Number(text) <= LONGEST_LEASE_MS) return Number(text);
  return refuse('TASKFORK_LEASE_MS', `a number of milliseconds from ${LEAST_LEASE_MS} to ${LONGEST_LEASE_MS}`, text);
}
