// Whether a home has a manager. A client looks after it has stored work, and a manager withdraws before its last look
// at the queue, so one of the two always sees the other.
import type { ChildProcess } from 'node:child_process';
import { messageOf } from '../common/errors.ts';
import { readFileRange, readJsonNote, removeFile, replaceFile, sizeOfFile } from '../common/files.ts';
import { detach } from '../process/detach.ts';
import { identify, isAlive, type ProcessId, thisProcess } from '../process/identity.ts';
import { inheritableEnvironment } from '../process/marker.ts';
import type { Home } from './home.ts';
import { offerInstall, wholeInstall } from './installs.ts';
import { forgetFailedStarts, noteFailedStart } from './start-failures.ts';

const ELECTED = 'manager.json';
/** A manager that has been forked and has yet to look at the queue. It keeps clients from forking more. */
const STARTING = 'manager-starting.json';
/** One that has stepped down because its files are gone, and waits for a copy from which to start another. */
const OUTGOING = 'manager-outgoing.json';
const CRASH_REPORT_BYTES = 64 * 1024;

interface Starting extends ProcessId {
  /** Where its output begins in the home's own log. */
  logOffset: number;
}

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

export function outgoingManager(home: Home): ProcessId | undefined {
  return liveProcessIn(home, OUTGOING);
}

export function announceOutgoingManager(home: Home): void {
  replaceFile(home.path(OUTGOING), JSON.stringify(thisProcess()));
}

/**
 * Gives the manager that it has forked, if any. It never throws, because the call that led here has succeeded: a failure
 * is a warning, and the next call tries again.
 */
export function ensureManager(home: Home): ChildProcess | undefined {
  offerInstall(home);
  if (!runningManager(home)) return startingManager(home) ? undefined : startManager(home);
  forgetFailedStarts(home);
  return undefined;
}

function startManager(home: Home): ChildProcess | undefined {
  // The manager runs no user code, so the caller's preloads and debugger flags are not for it.
  const { NODE_OPTIONS: _, ...environment } = inheritableEnvironment();
  try {
    const { node, script } = wholeInstall(home) ?? {};
    // No failure yet, because the files may be on their way back.
    if (script === undefined && outgoingManager(home)) return undefined;
    const last = processIn<Starting>(home, STARTING);
    const lastHasFailed = last && last.pid !== processIn(home, ELECTED)?.pid;
    if (lastHasFailed) noteFailedStart(home, errorLoggedSince(home, last.logOffset));

    const logOffset = sizeOfFile(home.ownLog);
    const child = detach('manager', { node, script, env: { ...environment, ...home.variables }, log: home.ownLog });
    child.once('error', (error) => noteFailedStart(home, error.message));
    child.once('exit', (code) => code && noteFailedStart(home, errorLoggedSince(home, logOffset)));
    if (child.pid === undefined) return undefined;
    replaceFile(home.path(STARTING), JSON.stringify({ ...identify(child.pid), logOffset }));
    if (!lastHasFailed) forgetFailedStarts(home);
    return child;
  } catch (error) {
    noteFailedStart(home, messageOf(error));
    return undefined;
  }
}

/** The headline of the error that Node printed as a process crashed. */
function errorLoggedSince(home: Home, offset: number): string | undefined {
  return /^\w*Error\b.*/m.exec(readFileRange(home.ownLog, offset, CRASH_REPORT_BYTES).toString())?.[0];
}

export function announceManager(home: Home): void {
  replaceFile(home.path(ELECTED), JSON.stringify(thisProcess()));
  // A start that failed before this one is of no more interest.
  if (!startingManager(home)) removeFile(home.path(STARTING));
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

function processIn<Found extends ProcessId>(home: Home, name: string): Found | undefined {
  return readJsonNote(home.path(name));
}
