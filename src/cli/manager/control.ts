// Starting and stopping a home's manager by hand.

import { sleep } from '../../common/alarm.ts';
import { steadyNow } from '../../common/clock.ts';
import { codeOf } from '../../common/errors.ts';
import type { Home } from '../../home/home.ts';
import { ensureManager, outgoingManager, runningManager, startingManager } from '../../home/presence.ts';
import { isAlive, type ProcessId } from '../../process/identity.ts';
import { DAEMON_PREFIX } from '../../process/marker.ts';
import { commandLineOf } from '../../process/table.ts';
import { CommandFailure } from '../errors.ts';

const POLL_MS = 10;
const KILL_AFTER_MS = 10_000;

/** Resolves to the manager once it is at work, or to `undefined` if it found nothing to do and has left again. */
export async function startManager(home: Home): Promise<ProcessId | undefined> {
  home.create();
  ensureManager(home);
  if (!startingManager(home) && !runningManager(home)) {
    throw new CommandFailure(
      `No manager could be started. Check that ${home.dir} is writable, and see ${home.ownLog}.`,
    );
  }
  while (startingManager(home) && !runningManager(home)) await sleep(POLL_MS);
  return runningManager(home);
}

/** Stops the manager, and one that is just starting or would start another. Resolves to their pids once they are gone. */
export async function stopManager(home: Home): Promise<number[]> {
  // In this order, one that is elected between the two looks is still seen.
  const managers = [outgoingManager, startingManager, runningManager].flatMap((find) => find(home) ?? []);
  const distinct = [...new Map(managers.map((manager) => [manager.pid, manager])).values()];
  await Promise.all(distinct.map(stopProcess));
  return distinct.map(({ pid }) => pid);
}

/** Is the manager until it is stopped. One that started by itself makes way, as after a reboot it may have come first. */
export async function manageInForeground(home: Home, onElected: () => void): Promise<void> {
  const { runManager } = await import('../../manager/manager.ts');
  for (;;) {
    const other = runningManager(home);
    const commandLine = other && commandLineOf(other.pid);
    if (commandLine && !commandLine.startsWith(DAEMON_PREFIX)) {
      throw new CommandFailure(
        `A manager already runs in the foreground, with pid ${other.pid}. "taskfork manager stop" stops it.`,
      );
    }
    if (other) await stopProcess(other);
    const ending = await runManager(home, { idlesOut: false, onElected });
    if (ending === 'stopped') return;
    // A failure, so that a service manager starts it again.
    if (ending === 'uninstalled')
      throw new CommandFailure('taskfork has been removed or installed anew. Start the manager again.');
  }
}

async function stopProcess(manager: ProcessId): Promise<void> {
  const killAt = steadyNow() + KILL_AFTER_MS;
  signal(manager, 'SIGTERM');
  // It may have been suspended with Ctrl-Z.
  signal(manager, 'SIGCONT');
  while (isAlive(manager)) {
    if (steadyNow() > killAt) signal(manager, 'SIGKILL');
    await sleep(POLL_MS);
  }
}

function signal(manager: ProcessId, name: NodeJS.Signals): void {
  try {
    if (isAlive(manager)) process.kill(manager.pid, name);
  } catch (error) {
    if (codeOf(error) !== 'ESRCH') throw error;
  }
}
