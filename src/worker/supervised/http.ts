import { Exchange } from '../../delivery/exchange.ts';
import { logFailedAttempt } from '../../delivery/failure-log.ts';
import { firstHop } from '../../delivery/outgoing.ts';
import { encodeTaskqRecord, LAST_FAILURE_KEY, taskqResponseOf } from '../../delivery/taskq-record.ts';
import type { Steps } from '../../queue/contract.ts';
import { loadPayload } from '../../queue/payloads.ts';
import type { StatusRecord } from '../../queue/status-record.ts';
import type { StopRequest } from '../../queue/task.ts';
import type { Transaction } from '../../queue/transaction.ts';
import { setValues } from '../../queue/transitions/values.ts';
import type { Outcome } from '../../work/outcome.ts';
import type { HttpWork, TaskqOptions } from '../../work/reference.ts';
import type { Runner } from './runner.ts';

export const runHttp: Runner = (shift, { task, params }, outputFile) => {
  const work = task.work as HttpWork;
  const exchange = new Exchange();
  let stopRequest: StopRequest | undefined;
  let hasFailed = false;

  const noteFailure = async (message: string, result = 'null'): Promise<void> => {
    if (hasFailed) return;
    hasFailed = true;
    logFailedAttempt(shift.site.home, task, outputFile, message);
    if (!work.served || !task.repeat) return;
    const response = JSON.stringify(taskqResponseOf(JSON.parse(result), message));
    await shift.write((tx) => setValues(tx, task.id, [[LAST_FAILURE_KEY, response]]));
  };

  const deliver = async (): Promise<Outcome> => {
    const failedOptions = work.served?.failedOptions;
    const body = failedOptions ? await shift.read((tx) => callbackBody(tx, params as string, failedOptions)) : params;
    if (stopRequest) return {};
    const idempotencyKey = `${task.id}-${(task.occurrences ?? 0) + 1}`;
    const outcome = await exchange.send(firstHop(work, body, idempotencyKey));
    if (outcome.error && !stopRequest) await noteFailure(outcome.error.message, outcome.result);
    return outcome;
  };

  let stopped: Promise<void> | undefined;
  return {
    outcome: deliver().finally(() => stopped),
    stop(request): Promise<void> | undefined {
      stopRequest = request;
      exchange.abandon();
      if (request.reason === 'timeout') stopped ??= noteFailure(request.message);
      return stopped;
    },
  };
};

// Like any `onFailure`, a failure callback has the status record as its params. TaskQ clients expect their own shape.
function* callbackBody(tx: Transaction, params: string, options: TaskqOptions): Steps<string> {
  const record: StatusRecord = JSON.parse(params);
  // The record's copy of the data has been through a parser, so it serves only if the task has been cleaned.
  const failed = yield* tx.task(record.id);
  const data = failed ? yield* loadPayload(tx, failed, 'params') : JSON.stringify(record.params);
  return encodeTaskqRecord(record, data, options);
}
