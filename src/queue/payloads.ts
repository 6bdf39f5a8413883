// A task's record is rewritten at every transition, so large params and results are kept beside it.
import type { Steps } from './contract.ts';
import type { StoredTask } from './task.ts';
import type { Transaction } from './transaction.ts';

type Payload = 'params' | 'result';

const MAX_INLINE_LENGTH = 512;
/** No JSON text is empty. */
const KEPT_BESIDE = '';

export function storePayload(tx: Transaction, task: StoredTask, field: Payload, json: string | undefined): void {
  const isLarge = json !== undefined && json.length > MAX_INLINE_LENGTH;
  if (isLarge || task[field] === KEPT_BESIDE) tx.putText('payload', `${task.id}/${field}`, isLarge ? json : undefined);
  task[field] = isLarge ? KEPT_BESIDE : json;
}

export function* loadPayload(tx: Transaction, task: StoredTask, field: Payload): Steps<string | undefined> {
  return task[field] === KEPT_BESIDE ? yield* tx.getText('payload', `${task.id}/${field}`) : task[field];
}
