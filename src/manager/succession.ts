import type { ChildProcess } from 'node:child_process';
import { existsSync } from 'node:fs';
import { sleep } from '../common/alarm.ts';
import { steadyNow } from '../common/clock.ts';
import type { Home } from '../home/home.ts';
import { wholeInstall } from '../home/installs.ts';
import { ensureManager, runningManager } from '../home/presence.ts';

const POLL_MS = 250;
/** Time for a package manager to put back the files besides those that we look for. */
const SETTLING_MS = 3000;
const PATIENCE_MS = 10 * 60_000;

/** For a manager that has stepped down because its files are gone: starts another, once there is a copy to start. */
export async function findSuccessor(home: Home): Promise<void> {
  const giveUpAt = steadyNow() + PATIENCE_MS;
  let missingAt = -Infinity;
  let successor: ChildProcess | undefined;
  while (!runningManager(home) && successor?.exitCode !== 0 && existsSync(home.dir) && steadyNow() < giveUpAt) {
    if (!wholeInstall(home)) missingAt = steadyNow();
    else if (steadyNow() - missingAt >= SETTLING_MS) successor = ensureManager(home) ?? successor;
    await sleep(POLL_MS);
  }
}
