import type { Untyped } from '../common/types.ts';
import { ByteLogHandler } from '../handler/byte-log-handler.ts';
import { isLifecycleKey } from '../handler/lifecycle-keys.ts';
import { decodeValues, encodeValues, expectValueKey } from '../handler/values.ts';
import type { Steps } from '../queue/contract.ts';
import type { Site } from '../queue/open.ts';
import { statusRecordOf } from '../queue/status-record.ts';
import type { Transaction } from '../queue/transaction.ts';
import { getValue, getValues, setPercent, setValues } from '../queue/transitions/values.ts';
import { type Lifecycle, lifecycleOf } from './lifecycle.ts';

/** A handler whose values are in the queue, with its task. */
export abstract class QueueHandler extends ByteLogHandler {
  protected readonly site: Site;

  constructor(site: Site, taskId: string) {
    super({ taskId });
    this.site = site;
  }

  override async setValues(values: Record<string, unknown>): Promise<void> {
    const id = this.getTaskId();
    const entries = encodeValues(values).filter(([key]) => !isLifecycleKey(key));
    const { percent } = values;
    await this.site.queue.write(function* (tx) {
      tx.isRoutine = true;
      if (entries.length > 0) yield* setValues(tx, id, entries);
      if (typeof percent === 'number') yield* setPercent(tx, id, Math.min(Math.max(percent, 0), 100));
    });
  }

  get(key?: string, fallback?: unknown): Promise<Untyped> {
    const id = this.getTaskId();
    return this.site.queue.read((tx) => (key === undefined ? readAll(tx, id) : readOne(tx, id, key, fallback)));
  }
}

function* readOne(tx: Transaction, id: string, key: string, fallback: unknown): Steps<unknown> {
  const task = yield* tx.existingTask(id);
  if (isLifecycleKey(expectValueKey(key))) return lifecycleOf(yield* statusRecordOf(tx, task))[key as keyof Lifecycle];
  const json = yield* getValue(tx, id, key);
  return json === undefined ? fallback : JSON.parse(json);
}

function* readAll(tx: Transaction, id: string): Steps<Record<string, unknown>> {
  const task = yield* tx.existingTask(id);
  return { ...decodeValues(yield* getValues(tx, task)), ...lifecycleOf(yield* statusRecordOf(tx, task)) };
}
