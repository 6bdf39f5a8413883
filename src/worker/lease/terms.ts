// What a worker and its lease thread share.
import { writeExitNote } from '../../home/exit-notes.ts';
import type { Home } from '../../home/home.ts';
import { thisProcess } from '../../process/identity.ts';
import { AttemptProcesses } from '../../process/kill.ts';
import { leaseLost } from '../../queue/hosts/lease.ts';
import type { ExitNote } from '../launch.ts';

/** An attempt's lease. */
export interface Terms {
  name: string;
  leaseMs: number;
  /** When it began, by the database's clock. */
  startedAt: number;
  /** No later than that, by `steadyNow`. */
  since: number;
}

export type News = { marker: string } & ({ began: Terms } | { is: 'ended' | 'reported' });

/** Kills this worker and all the processes of its attempts, because another host may soon run those. */
export function abandon(home: Home, markers: string[]): void {
  const message = 'The worker could not renew its lease in MongoDB in time, so it killed the attempt.';
  const note: ExitNote = { outcome: leaseLost(message) };
  writeExitNote(home, thisProcess(), note);
  try {
    for (const marker of markers) new AttemptProcesses(thisProcess(), marker).killNow();
  } finally {
    // The whole group, for what the work has started since.
    process.kill(-process.pid, 'SIGKILL');
  }
}
