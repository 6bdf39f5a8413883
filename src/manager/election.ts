import { sleep } from '../common/alarm.ts';
import type { Home } from '../home/home.ts';
import { announceManager, runningManager, withdrawManager } from '../home/presence.ts';
import { FileLock } from '../process/file-lock.ts';

const RETRY_MS = 10;

/** Makes this process the home's manager, and returns the lock that says so. `undefined` if another one is. */
export async function standForElection(home: Home): Promise<FileLock | undefined> {
  home.create();
  const lock = new FileLock(home.path('manager.lock'));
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
