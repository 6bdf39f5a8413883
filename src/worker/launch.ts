// Starting a worker, as its parent sees it: fork it, claim the task in its name, then let it go. It runs the task if it
// finds that claim, so a kill of the parent at any point strands nothing.
import type { ChildProcess } from 'node:child_process';
import { isCustom } from '../attach/rebuild.ts';
import { sqliteAddon } from '../common/sqlite.ts';
import { readExitNote, writeExitNote } from '../home/exit-notes.ts';
import type { Home } from '../home/home.ts';
import { detach } from '../process/detach.ts';
import { identify, isAlive, keyOf, type ProcessId } from '../process/identity.ts';
import { inheritableEnvironment } from '../process/marker.ts';
import type { AttemptId, TaskSpec } from '../queue/task.ts';
import { exitOutcome, type Outcome } from '../work/outcome.ts';
import { isScript } from '../work/reference.ts';
import { withNodeOptionsSetAside } from './node-options.ts';

/**
 * A fork takes time in proportion to the parent's memory, so a worker that does little else keeps that small.
 * MongoDB's driver would be too slow with these.
 */
const FORKING_FLAGS = ['--max-semi-space-size=1', '--no-opt', '--no-sparkplug'];

/** What a worker is told on its command line. */
export interface Orders {
  /** The task that is being claimed for it. */
  id: string;
  kind: 'script' | 'command' | 'http';
  /** Absent if it is to run that task alone. */
  workerKey?: string;
  /** Absent if it runs another Node than its parent, which may need another build. */
  sqliteAddon?: string;
}

export interface ExitNote {
  /** The attempt that the worker was in, if it wrote the note itself. */
  attempt?: AttemptId;
  outcome: Outcome;
}

export interface LaunchedWorker {
  child: ChildProcess;
  identity: ProcessId;
  isRunning(): boolean;
  /** Call this once the claim has been stored, or has failed. */
  release(): void;
  /** Ends it, if it has no claim. */
  dismiss(): void;
}

/** This process's own workers, until it has heard of their end. */
const children = new Map<string, ChildProcess>();

/**
 * If a dead worker is this process's child, waits until its exit has been noted. It looks dead once its first thread
 * has gone, but its parent is told only after the last has freed its memory.
 */
export function untilExitIsNoted(worker: ProcessId): Promise<void> {
  const child = children.get(keyOf(worker));
  return new Promise((resolve) => (child && !isAlive(worker) ? child.once('exit', () => resolve()) : resolve()));
}

/** `environment` gives the task's. The answer is `undefined` if no process could be started. */
export function launchWorker(
  home: Home,
  id: string,
  spec: TaskSpec,
  environment: () => Record<string, string>,
): LaunchedWorker | undefined {
  const { work, context, isolate } = spec;
  const kind = isScript(work) ? 'script' : work.kind === 'http' ? 'http' : 'command';
  const isLikeSubmitter = kind === 'script' || isolate;
  const orders: Orders = {
    id,
    kind,
    workerKey: isolate ? undefined : context.workerKey,
    sqliteAddon: isLikeSubmitter && context.node !== process.execPath ? undefined : sqliteAddon(),
  };
  const env = isLikeSubmitter ? environment() : sharedEnvironment(home, kind === 'http' ? context.env : undefined);
  const child = detach('worker', {
    args: [JSON.stringify(orders)],
    log: home.ownLog,
    stdin: 'pipe',
    nodeFlags: kind === 'command' && !isLikeSubmitter && !home.queueUrl ? FORKING_FLAGS : [],
    env: kind === 'script' || isCustom(spec.handler) ? env : withNodeOptionsSetAside(env),
    ...(isLikeSubmitter && {
      node: context.node,
      nodeFlags: context.nodeFlags,
      cwd: context.cwd,
      umask: context.umask,
    }),
  });
  if (child.pid === undefined) return undefined;

  const identity = identify(child.pid);
  const noteExit = (exitCode: number | null, signal: string | null): void => {
    if (exitCode === 0 || readExitNote(home, identity)) return;
    const outcome = exitOutcome('The worker', exitCode ?? undefined, signal ?? undefined);
    if (outcome.error && !signal) outcome.error.message += ` ${whereLastWordsAre(home)}`;
    writeExitNote(home, identity, { outcome } satisfies ExitNote);
  };
  children.set(keyOf(identity), child);
  child.once('exit', noteExit).once('exit', () => children.delete(keyOf(identity)));
  return {
    child,
    identity,
    isRunning: () => isAlive(identity),
    release: () => child.stdin?.destroy(),
    dismiss: () => child.off('exit', noteExit).kill('SIGKILL'),
  };
}

/** For the error of a worker that died unexplained. Until it has begun a task, it does not print to that task's log. */
export function whereLastWordsAre(home: Home): string {
  return `If the task's log does not say why, see ${home.ownLog}.`;
}

function sharedEnvironment(home: Home, added: Record<string, string> | undefined): Record<string, string> {
  const { NODE_EXTRA_CA_CERTS: _, ...rest } = inheritableEnvironment();
  // Reading certificates slows Node's start, and only a MongoDB queue needs this process's own.
  return { ...(home.queueUrl ? inheritableEnvironment() : rest), ...added, ...home.variables };
}
