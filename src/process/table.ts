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
  /** It waits for something other than the disk. */
  isAsleep: boolean;
}

const IS_LINUX = process.platform === 'linux';
const PAGE_BYTES = 4096;
/** Of a millisecond each. An exec can hang, as on a network drive that has gone. */
const MOST_WAITS_FOR_EXEC = 250;
/** Positions in /proc/<pid>/stat, counted from the state. */
const STAT = { startTime: 19, memory: 20, codeStart: 23, stackStart: 25, waitStatus: 49 };

export function readProcess(pid: number): ProcessEntry | undefined {
  return IS_LINUX ? readStat(pid) : listWithPs(['-p', String(pid)])[0];
}

export function readAllProcesses(): ProcessEntry[] {
  if (!IS_LINUX) return listWithPs(['-A']);
  return readdirSync('/proc').flatMap((name) => (/^\d/.test(name) ? (readStat(Number(name)) ?? []) : []));
}

/** Whether a process was started with this `NAME=value` in its environment. Only Linux can tell. */
export function hasVariable(pid: number, entry: string): boolean {
  return IS_LINUX && `\0${readPastExec(pid, 'environ') ?? ''}`.includes(`\0${entry}\0`);
}

export function commandLineOf(pid: number): string {
  return (IS_LINUX ? readPastExec(pid, 'cmdline') : ps(['-p', String(pid), '-o', 'command='])) ?? '';
}

/** How a zombie ended, as `wait` will tell its parent. Only Linux can tell, and 0 may also mean that it won't. */
export function waitStatusOf(pid: number): number {
  return IS_LINUX ? Number(statFields(pid)?.[STAT.waitStatus] ?? 0) : 0;
}

let bootId: string | undefined;

/** The same for all processes since the machine last started. It begins every birth. */
export function currentBoot(): string {
  bootId ??= IS_LINUX
    ? readFileSync('/proc/sys/kernel/random/boot_id', 'latin1').slice(0, 8)
    : ps(['-p', '1', '-o', 'lstart=']).replace(/\W/g, '');
  return bootId;
}

function readProcFile(pid: number, name: string, encoding: BufferEncoding = 'utf8'): string | undefined {
  try {
    return readFileSync(`/proc/${pid}/${name}`, encoding);
  } catch (error) {
    // It has gone, or is another user's. Anything else, such as too many open files, must not pass for a death.
    if (['ENOENT', 'ESRCH', 'EACCES', 'EPERM'].includes(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}

/** During an exec these files are empty, and one that is being read ends early, after a whole number of pages. */
function readPastExec(pid: number, name: 'environ' | 'cmdline'): string | undefined {
  let text = readProcFile(pid, name, 'latin1');
  for (let waits = 0; text !== undefined && text.length % PAGE_BYTES === 0 && waits < MOST_WAITS_FOR_EXEC; waits++) {
    const program = programOf(pid);
    text = readProcFile(pid, name, 'latin1');
    if (program !== undefined && program === programOf(pid)) break;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
  }
  return text;
}

/** Where a process's code and stack are, which each exec changes. `undefined` in the middle of one. */
function programOf(pid: number): string | undefined {
  const fields = statFields(pid) ?? [];
  const isInExec = fields[STAT.memory] !== '0' && fields[STAT.codeStart] === '0';
  return isInExec ? undefined : `${fields[STAT.codeStart]} ${fields[STAT.stackStart]}`;
}

function statFields(pid: number, count?: number): string[] | undefined {
  const stat = readProcFile(pid, 'stat');
  // The name before these fields can hold spaces and brackets.
  return stat ? stat.slice(stat.lastIndexOf(')') + 2).split(' ', count) : undefined;
}

function readStat(pid: number): ProcessEntry | undefined {
  const fields = statFields(pid, STAT.startTime + 1);
  if (!fields) return undefined;
  const [state, parent, group] = fields;
  const birth = `${currentBoot()}.${fields[STAT.startTime]}`;
  return { pid, parent: Number(parent), group: Number(group), birth, ...conditionOf(state as string) };
}

function conditionOf(state: string): Pick<ProcessEntry, 'isZombie' | 'isAsleep'> {
  return { isZombie: /^[ZX]/.test(state), isAsleep: state.startsWith('S') };
}

function listWithPs(selection: string[]): ProcessEntry[] {
  const lines = ps([...selection, '-o', 'pid=,ppid=,pgid=,stat=,lstart=']).split('\n');
  return lines.flatMap((line) => {
    const [pid, parent, group, state, ...start] = line.trim().split(/\s+/);
    if (!state) return [];
    const birth = `${currentBoot()}.${start.join('').replace(/\W/g, '')}`;
    return { pid: Number(pid), parent: Number(parent), group: Number(group), birth, ...conditionOf(state) };
  });
}

function ps(args: string[]): string {
  const { spawnSync } = requireLazily('node:child_process') as typeof import('node:child_process');
  const { stdout, error } = spawnSync('/bin/ps', args, { encoding: 'utf8', env: { TZ: 'UTC', LC_ALL: 'C' } });
  if (error) throw error;
  return stdout;
}
