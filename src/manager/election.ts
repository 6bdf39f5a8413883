import { sleep } from '../common/alarm.ts';
import { inodeOf } from '../common/files.ts';
import type { Home } from '../home/home.ts';
import { announceManager, runningManager, withdrawManager } from '../home/presence.ts';
import { FileLock } from '../process/file-lock.ts';

const LOCK = 'manager.lock';
const RETRY_MS = 10;

/** Makes this process the home's manager, and returns the lock that says so. `undefined` if another one is. */
export async function standForElection(home: Home): Promise<FileLock | undefined> {
  home.create();
  const lock = new FileLock(home.path(LOCK));
  // A holder that has not announced itself is just arriving or just leaving, so it is too early to say.
  while (!lock.tryAcquire()) {
    withdrawManager(home);
    if (runningManager(home)) {
      lock.close();
      return undefined;
    }
    await sleep(RETRY_MS);
  }
  announceManager(home);
  return lock;
}

/**
 * Gives a check of whether the files that this manager has open are still the home's. Once they have been deleted or
 * moved away, it would only keep a manager for their successors from starting.
 */
export function watchOver(home: Home): () => boolean {
  const inodes = new Map<string, number | undefined>();
  return () =>
    [home.path(LOCK), home.queueFile].every((file) => {
      const inode = inodeOf(file);
      const known = inodes.get(file) ?? inode;
      inodes.set(file, known);
      return inode === known;
    });
}
