import type { Steps } from '../contract.ts';
import type { Lender, Summary } from '../records.ts';
import { type AttemptId, isAttempt, type RunningTask, type Slot } from '../task.ts';
import type { Transaction } from '../transaction.ts';
import { changeGroup } from './groups.ts';

export function slotsOfHost(tx: Transaction): number {
  return tx.summary.concurrency ?? tx.host.defaultSlots;
}

export function slotsInUse({ busy }: Summary, hostId: string): number {
  return busy.find(({ host }) => host === hostId)?.slots ?? 0;
}

export function hasFreeSlot(tx: Transaction): boolean {
  return slotsInUse(tx.summary, tx.host.id) < slotsOfHost(tx);
}

export function* occupySlot(tx: Transaction, task: RunningTask): Steps {
  yield* changeUse(tx, task, 1);
}

export function* vacateSlot(tx: Transaction, task: RunningTask): Steps {
  const borrowerId = lenderOf(tx, task.id)?.borrower;
  tx.summary.lenders = tx.summary.lenders.filter(({ id }) => id !== task.id);
  yield* changeUse(tx, task, -1);
  if (borrowerId === undefined) return;

  // The slot is still in use, so it passes to the task that had borrowed it.
  const borrower = (yield* tx.existingTask(borrowerId)) as RunningTask;
  borrower.claim.slot = task.claim.slot;
  tx.save(borrower);
  yield* changeUse(tx, borrower, 1);
}

/** Moves a running task to the slots that its group has now, so that a new limit counts it. */
export function* reseat(tx: Transaction, task: RunningTask): Steps {
  if (!task.claim.slot || task.claim.slot.of === 'lender') return;
  const hasOwnSlots = task.group !== undefined && (yield* tx.get('group', task.group))?.concurrency !== undefined;
  const group = hasOwnSlots ? task.group : undefined;
  yield* changeUse(tx, task, -1);
  task.claim.slot = group === undefined ? { of: 'host' } : { of: 'group', group };
  yield* changeUse(tx, task, 1);
  tx.save(task);
  for (let lender = lenderOf(tx, task.id); lender; lender = lenderOf(tx, lender.borrower)) lender.group = group;
}

function* changeUse(tx: Transaction, { id, claim: { slot, host } }: RunningTask, step: 1 | -1): Steps {
  if (slot?.of === 'group') {
    (yield* changeGroup(tx, slot.group)).busy += step;
  } else if (slot?.of === 'lender') {
    (lenderOf(tx, slot.lender) as Lender).borrower = step === 1 ? id : undefined;
  } else if (slot?.of === 'host') {
    const use = tx.summary.busy.find((entry) => entry.host === host);
    if (use) use.slots += step;
    else tx.summary.busy.push({ host, slots: step });
  }
}

/** Lets the `awaited` tasks use this attempt's slot, and no longer the `done` ones. */
export function* lendSlot(tx: Transaction, attempt: AttemptId, awaited: string[], done: string[]): Steps {
  const task = yield* tx.task(attempt.id);
  if (!isAttempt(task, attempt) || !task.claim.slot) return;
  let lender = lenderOf(tx, task.id);
  if (!lender) {
    lender = { id: task.id, host: task.claim.host, group: groupOf(tx, task.claim.slot), awaits: [] };
    tx.summary.lenders.push(lender);
  }
  lender.awaits = [...new Set([...lender.awaits.filter((id) => !done.includes(id)), ...awaited])];
}

function groupOf(tx: Transaction, slot: Slot): string | undefined {
  if (slot.of === 'lender') return lenderOf(tx, slot.lender)?.group;
  return slot.of === 'group' ? slot.group : undefined;
}

export function lenderOf(tx: Transaction, id: string | undefined): Lender | undefined {
  return tx.summary.lenders.find((lender) => lender.id === id);
}
