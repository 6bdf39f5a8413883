// Whether a home has a manager. A client looks after it has stored work, and a manager withdraws before its last look
// at the queue, so one of the two always sees the other.
import { readJsonNote, removeFile, replaceFile } from '../common/files.ts';
import { detach } from '../process/detach.ts';
import { identify, isAlive, type ProcessId, thisProcess } from '../process/identity.ts';
import { inheritableEnvironment } from '../process/marker.ts';
import type { Home } from './home.ts';

const ELECTED = 'manager.json';
/** A manager that has been forked and has yet to look at the queue. It keeps clients from forking more. */
const STARTING = 'manager-starting.json';

export function runningManager(home: Home): ProcessId | undefined {
  return liveProcessIn(home, ELECTED);
}

/** Whether the last manager died, as opposed to being stopped or idling out. */
export function managerWasKilled(home: Home): boolean {
  const manager = processIn(home, ELECTED);
  return manager !== undefined && !isAlive(manager);
}

export function startingManager(home: Home): ProcessId | undefined {
  return liveProcessIn(home, STARTING);
}

export function ensureManager(home: Home): void {
  if (runningManager(home) || startingManager(home)) return;
  // The manager runs no user code, so the caller's preloads and debugger flags are not for it.
  const { NODE_OPTIONS: _, ...environment } = inheritableEnvironment();
  try {
    const { pid } = detach('manager', { env: { ...environment, ...home.variables }, log: home.ownLog });
    if (pid !== undefined) replaceFile(home.path(STARTING), JSON.stringify(identify(pid)));
  } catch {
    // The home is full or read-only. The call that led here has succeeded, and the next one tries again.
  }
}

export function announceManager(home: Home): void {
  replaceFile(home.path(ELECTED), JSON.stringify(thisProcess()));
}

/** From here on, clients no longer count on this process. */
export function withdrawManager(home: Home): void {
  for (const name of [STARTING, ELECTED]) {
    if (processIn(home, name)?.pid === process.pid) removeFile(home.path(name));
  }
}

function liveProcessIn(home: Home, name: string): ProcessId | undefined {
  const found = processIn(home, name);
  return found && isAlive(found) ? found : undefined;
}

function processIn(home: Home, name: string): ProcessId | undefined {
  return readJsonNote(home.path(name));
}
