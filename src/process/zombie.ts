import { constants } from 'node:os';
import type { ProcessId } from './identity.ts';
import { readProcess, waitStatusOf } from './table.ts';

const SIGNAL_BITS = 0x7f;

/** The signal that has killed a process whose parent has yet to hear of it. */
export function signalOfZombie({ pid, birth }: ProcessId): string | undefined {
  const number = waitStatusOf(pid) & SIGNAL_BITS;
  const found = readProcess(pid);
  if (found?.birth !== birth || !found.isZombie) return undefined;
  return Object.entries(constants.signals).find(([, value]) => value === number)?.[0];
}
