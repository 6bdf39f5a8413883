import { readProcess } from './table.ts';

/** A process, told apart from any other that has had its pid. */
export interface ProcessId {
  pid: number;
  /** Its boot and its start time. */
  birth: string;
}

/** The process that has this pid now. If there is none, the id matches no process. */
export function identify(pid: number): ProcessId {
  return { pid, birth: readProcess(pid)?.birth ?? 'gone' };
}

let self: ProcessId | undefined;

export function thisProcess(): ProcessId {
  self ??= identify(process.pid);
  return self;
}

export function isAlive({ pid, birth }: ProcessId): boolean {
  const found = readProcess(pid);
  return found?.birth === birth && !found.isZombie;
}

export function isAwake({ pid, birth }: ProcessId): boolean {
  const found = readProcess(pid);
  return found?.birth === birth && !found.isZombie && !found.isAsleep;
}

export function keyOf({ pid, birth }: ProcessId): string {
  return `${pid}-${birth}`;
}
