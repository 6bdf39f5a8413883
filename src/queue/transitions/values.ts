// What the default handler keeps in the queue.
import type { Steps } from '../contract.ts';
import type { StoredTask } from '../task.ts';
import type { Transaction } from '../transaction.ts';

// As JSON, any string makes a key that a store can hold.
const valueKey = (id: string, key: string): string => `${id}/${JSON.stringify(key)}`;

export function* setValues(tx: Transaction, id: string, entries: [key: string, json: string][]): Steps {
  const task = yield* tx.existingTask(id);
  if (!task.hasValues) tx.save(Object.assign(task, { hasValues: true }));
  for (const [key, json] of entries) tx.putText('value', valueKey(id, key), json);
}

export function* getValue(tx: Transaction, id: string, key: string): Steps<string | undefined> {
  return yield* tx.getText('value', valueKey(id, key));
}

export function* getValues(tx: Transaction, { id, hasValues }: StoredTask): Steps<[key: string, json: string][]> {
  const entries = hasValues ? yield* tx.scanText('value', { prefix: `${id}/` }) : [];
  return entries.map(([name, json]) => [JSON.parse(name.slice(id.length + 1)), json]);
}

export function* removeValues(tx: Transaction, task: StoredTask): Steps {
  for (const [key] of yield* getValues(tx, task)) tx.putText('value', valueKey(task.id, key), undefined);
}

export function* setPercent(tx: Transaction, id: string, percent: number): Steps {
  const task = yield* tx.existingTask(id);
  task.percent = percent;
  tx.announce(task);
}

/** The name of the task's log, for a writer other than its worker. The worker will not take that file back. */
export function* keepLog(tx: Transaction, id: string): Steps<string> {
  const task = yield* tx.existingTask(id);
  task.logName ??= task.id;
  task.logIsOnLoan = undefined;
  tx.save(task);
  return task.logName;
}
