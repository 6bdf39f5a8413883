import { isWaiting } from '../../common/types.ts';
import type { Steps } from '../contract.ts';
import { findAll } from '../listing.ts';
import type { Group } from '../records.ts';
import type { RunningTask } from '../task.ts';
import type { Transaction } from '../transaction.ts';
import { changeGroup, hasOwnLine } from './groups.ts';
import { isReady, makeReady } from './lines.ts';
import { displace, place } from './place.ts';
import { reseat } from './slots.ts';
import { adjustCounts } from './status.ts';

/** Sets a group's own slots, or each host's. `null` restores the default. */
export function* setConcurrency(tx: Transaction, slots: number | null, group?: string): Steps {
  yield* configure(tx, group, { concurrency: slots ?? undefined });
}

/** Gives a group slots of its own, unless it has some. */
export function* setDefaultConcurrency(tx: Transaction, slots: number | null, group: string): Steps {
  if ((yield* tx.get('group', group))?.concurrency === undefined) yield* setConcurrency(tx, slots, group);
}

export function* setPaused(tx: Transaction, paused: boolean, group?: string): Steps {
  yield* configure(tx, group, { paused });
}

function* configure(tx: Transaction, name: string | undefined, settings: Pick<Group, 'concurrency' | 'paused'>): Steps {
  tx.mustSync = true;
  if (name === undefined) {
    Object.assign(tx.summary, settings);
    return;
  }
  const group = yield* changeGroup(tx, name);
  const hadOwnLine = hasOwnLine(group);
  const hadOwnSlots = group.concurrency !== undefined;
  Object.assign(group, settings);
  if (hadOwnSlots !== (group.concurrency !== undefined)) {
    for (const task of yield* findAll(tx, { group: name, status: 'processing' }))
      yield* reseat(tx, task as RunningTask);
  }
  if (hasOwnLine(group) === hadOwnLine) return;
  for (const status of ['pending', 'retrying'] as const) {
    for (const task of yield* findAll(tx, { group: name, status })) if (isReady(task)) yield* makeReady(tx, task);
  }
}

export function* moveToGroup(tx: Transaction, id: string, group: string): Steps {
  const task = yield* tx.existingTask(id);
  const waits = isWaiting(task.status);
  if (waits) yield* displace(tx, task);
  yield* adjustCounts(tx, task, -1);
  task.group = group;
  yield* adjustCounts(tx, task, 1);
  if (waits) yield* place(tx, task);
  if (task.claim) yield* reseat(tx, task as RunningTask);
  tx.announce(task);
}

export function* moveToBatch(tx: Transaction, id: string, batch: string): Steps {
  const task = yield* tx.existingTask(id);
  task.batch = batch;
  tx.announce(task);
}
