import { InvalidInputError, TaskNotFoundError } from '../../common/errors.ts';
import { isScript } from '../../work/reference.ts';
import type { Steps } from '../contract.ts';
import { storePayload } from '../payloads.ts';
import type { Context, StoredTask, TaskSpec } from '../task.ts';
import type { Transaction } from '../transaction.ts';
import { countRetry } from './finish.ts';
import { setStatus } from './status.ts';
import { open } from './submit.ts';

/** Whoever asks for the retry. Its environment stands in for one that has been dropped. */
interface Retrier extends Pick<Context, 'host' | 'node'> {
  environment: string;
  /** Makes the worker key new, so that the task gets the code as it is now. */
  nonce: string;
}

/** Queues a failed or cancelled task again, with all its attempts. */
export function* reopen(tx: Transaction, id: string, retrier: Retrier): Steps {
  const task = yield* tx.existingTask(id);
  yield* checkCanReopen(tx, task);

  const { environment } = task.context;
  const isDropped = environment !== undefined && !(yield* tx.get('environment', environment));
  renewContext(task, retrier, isDropped);
  task.attempts = 0;
  task.runAt = tx.now;
  task.error = task.warning = task.completedAt = task.percent = undefined;
  // Its dispatch has had its outcome, and a second failure must not cancel the others' retries.
  task.failsWith = undefined;
  if (task.occurrences && task.occurrences === task.repeat?.times) task.occurrences--;
  storePayload(tx, task, 'result', undefined);
  countRetry(tx, task);
  yield* setStatus(tx, task, 'pending');
  yield* open(tx, task);
  tx.mustSync = true;
}

function renewContext(spec: TaskSpec, retrier: Retrier, isDropped: boolean): void {
  const { environment, host, node, nonce } = retrier;
  const { workerKey } = spec.context;
  spec.context = {
    ...spec.context,
    ...(isDropped && { environment, host, node }),
    workerKey: isScript(spec.work) ? `${workerKey.split('+')[0]}+${nonce}` : workerKey,
  };
  if (spec.onFailure) renewContext(spec.onFailure, retrier, isDropped);
}

function* checkCanReopen(tx: Transaction, task: StoredTask): Steps {
  const refuse = (reason: string): never => {
    throw new InvalidInputError(`Task ${task.id} can't be retried: ${reason}.`);
  };
  if (task.doomed) throw new TaskNotFoundError(task.id);
  if (task.status !== 'failed' && task.status !== 'cancelled') {
    refuse(`it is ${task.status}, and only a failed or cancelled task can be`);
  }
  const twin = task.unique === undefined ? undefined : yield* tx.get('unique', task.unique);
  if (twin) refuse(`task ${twin} has its unique key now. Wait for that one, or cancel it`);
  for (const dependency of yield* tx.tasks(task.after ?? [])) {
    if (dependency?.status === 'failed' || dependency?.status === 'cancelled') {
      refuse(`it runs after ${dependency.id}, which is ${dependency.status}. Retry that one first`);
    }
  }
}
