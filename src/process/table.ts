// What the system knows about processes: from /proc on Linux, and from ps on macOS.
import { readdirSync, readFileSync } from 'node:fs';
import { codeOf } from '../common/errors.ts';
import { requireLazily } from '../common/require.ts';

export interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
  birth: string;
  isZombie: boolean;
}

const IS_LINUX = process.platform === 'linux';

export function readProcess(pid: number): ProcessEntry | undefined {
  return IS_LINUX ? readStat(pid) : listWithPs(['-p', String(pid)])[0];
}

export function readAllProcesses(): ProcessEntry[] {
  if (!IS_LINUX) return listWithPs(['-A']);
  return readdirSync('/proc').flatMap((name) => (/^\d/.test(name) ? (readStat(Number(name)) ?? []) : []));
}

/** Whether a process was started with this `NAME=value` in its environment. Only Linux can tell. */
export function hasVariable(pid: number, entry: string): boolean {
  return IS_LINUX && `\0${readProcFile(pid, 'environ') ?? ''}`.includes(`\0${entry}\0`);
}

export function commandLineOf(pid: number): string {
  return (IS_LINUX ? readProcFile(pid, 'cmdline') : ps(['-p', String(pid), '-o', 'command='])) ?? '';
}

let bootId: string | undefined;

/** The same for all processes since the machine last started. It begins every birth. */
export function currentBoot(): string {
  bootId ??= IS_LINUX
    ? readFileSync('/proc/sys/kernel/random/boot_id', 'latin1').slice(0, 8)
    : ps(['-p', '1', '-o', 'lstart=']).replace(/\W/g, '');
  return bootId;
}

function readProcFile(pid: number, name: string): string | undefined {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch (error) {
    // It has gone, or is another user's. Anything else, such as too many open files, must not pass for a death.
    if (['ENOENT', 'ESRCH', 'EACCES', 'EPERM'].includes(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}

function readStat(pid: number): ProcessEntry | undefined {
  const stat = readProcFile(pid, 'stat');
  if (!stat) return undefined;
  // The name before these fields can hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ', 20);
  const [state, parent, group] = fields;
  const birth = `${currentBoot()}.${fields[19]}`;
  return { pid, parent: Number(parent), group: Number(group), birth, isZombie: state === 'Z' || state === 'X' };
}

function listWithPs(selection: string[]): ProcessEntry[] {
  const lines = ps([...selection, '-o', 'pid=,ppid=,pgid=,stat=,lstart=']).split('\n');
  return lines.flatMap((line) => {
    const [pid, parent, group, state, ...start] = line.trim().split(/\s+/);
    if (!state) return [];
    const birth = `${currentBoot()}.${start.join('').replace(/\W/g, '')}`;
    return { pid: Number(pid), parent: Number(parent), group: Number(group), birth, isZombie: state.startsWith('Z') };
  });
}

function ps(args: string[]): string {
  const { spawnSync } = requireLazily('node:child_process') as typeof import('node:child_process');
  const { stdout, error } = spawnSync('/bin/ps', args, { encoding: 'utf8', env: { TZ: 'UTC', LC_ALL: 'C' } });
  if (error) throw error;
  return stdout;
}
