import { newId } from '../../common/ids.ts';
import type { Steps } from '../contract.ts';
import { storePayload } from '../payloads.ts';
import type { WriteHints } from '../queue.ts';
import type { StoredTask, TaskSpec } from '../task.ts';
import type { Transaction } from '../transaction.ts';
import { type Claimant, claim } from './claim.ts';
import { conclude, dependencyError } from './conclude.ts';
import { holdEnvironment } from './environments.ts';
import { isReady } from './lines.ts';
import { place } from './place.ts';
import { setConcurrency, setDefaultConcurrency } from './settings.ts';
import { adjustCounts } from './status.ts';
import { markUncopied } from './uncopied.ts';

/** Tasks that are stored together or not at all. */
export interface Submission {
  specs: TaskSpec[];
  /** A new id for each. */
  ids: string[];
  /** One task's failure cancels the others. */
  failTogether?: boolean;
  /** A limit to store with the tasks. `null` lifts it, and a default gives way to one that is set already. */
  limit?: { group: string; concurrency: number | null; isDefault?: boolean };
  /** A worker that has been started for the one task, and gets it if it can start now. */
  claimant?: Claimant;
}

export type Receipt =
  /** In the order of the specs. A task whose unique key was taken has the other task's id. */
  | { ids: string[] }
  /** Nothing was stored. */
  | { unknownDependency: string; index: number };

export function* submit(tx: Transaction, submission: Submission): Steps<Receipt> {
  const { specs, failTogether, limit, claimant } = submission;
  for (const [index, { after }] of specs.entries()) {
    const missing = after ? (yield* tx.tasks(after)).indexOf(undefined) : -1;
    if (missing >= 0) return { unknownDependency: after?.[missing] as string, index };
  }
  if (limit) yield* (limit.isDefault ? setDefaultConcurrency : setConcurrency)(tx, limit.concurrency, limit.group);

  const ids: string[] = [];
  const added: StoredTask[] = [];
  for (const [index, spec] of specs.entries()) {
    const twin = spec.unique === undefined ? undefined : yield* tx.get('unique', spec.unique);
    const id = twin ?? (submission.ids[index] as string);
    ids.push(id);
    if (twin === undefined) added.push(yield* add(tx, spec, id));
  }
  for (const task of added) {
    if (failTogether) task.failsWith = [tx.summary.lastSeq - added.length + 1, tx.summary.lastSeq];
    if (claimant && isReady(task)) yield* claim(tx, { task }, claimant);
    // Its submitter told the handler what it expected: processing with a claimant, and pending without.
    else if (claimant) markUncopied(tx, task);
    tx.save(task);
  }
  tx.mustSync = true;
  return { ids };
}

/** What a queue may know of a write that does nothing but store these submissions. */
export function hintsFor(submissions: Submission[]): WriteHints {
  let joinsBackAt = -Infinity;
  for (const { specs, limit, claimant } of submissions) {
    if (limit || claimant) return {};
    for (const { priority, after, unique } of specs) {
      if (after || unique !== undefined) return {};
      joinsBackAt = Math.max(joinsBackAt, priority);
    }
  }
  return { joinsBackAt };
}

/** Stores a task that another transition calls for. */
export function* submitFollowUp(tx: Transaction, spec: TaskSpec): Steps<StoredTask> {
  const task = yield* add(tx, spec, newId());
  markUncopied(tx, task);
  return task;
}

function* add(tx: Transaction, spec: TaskSpec, id: string): Steps<StoredTask> {
  const task: StoredTask = {
    id,
    seq: ++tx.summary.lastSeq,
    status: 'pending',
    createdAt: tx.now,
    attempts: 0,
    claims: 0,
    ...spec,
    runAt: Math.max(spec.runAt ?? 0, tx.now + (spec.delay ?? 0)),
  };
  if (tx.host.sourceRoot !== undefined && spec.context.host === tx.host.id) task.root ??= tx.host.sourceRoot;
  storePayload(tx, task, 'params', spec.params);
  tx.add(task);
  tx.announce(task);
  yield* adjustCounts(tx, task, 1);
  yield* open(tx, task);
  return task;
}

/** Takes what an unfinished task holds, and puts it in line. */
export function* open(tx: Transaction, task: StoredTask): Steps {
  yield* holdEnvironment(tx, task.context);
  if (task.unique !== undefined) tx.put('unique', task.unique, task.id);

  for (const dependency of task.after ? yield* tx.tasks(task.after) : []) {
    if (!dependency || dependency.status === 'completed') continue;
    if (dependency.status === 'failed' || dependency.status === 'cancelled') {
      task.error = dependencyError(dependency);
      return yield* conclude(tx, task, 'cancelled');
    }
    task.blockers = (task.blockers ?? 0) + 1;
    dependency.hasDependants = true;
    tx.save(dependency);
    tx.put('dependant', `${dependency.id}/${task.id}`, task.id);
  }
  yield* place(tx, task);
}
