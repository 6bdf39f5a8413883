import { Exchange } from '../../delivery/exchange.ts';
import { logFailedAttempt } from '../../delivery/failure-log.ts';
import { firstHop } from '../../delivery/outgoing.ts';
import { LAST_FAILURE_KEY, taskqRecordOf, taskqResponseOf } from '../../delivery/taskq-record.ts';
import type { StopRequest } from '../../queue/task.ts';
import { setValues } from '../../queue/transitions/values.ts';
import type { Outcome } from '../../work/outcome.ts';
import type { HttpWork } from '../../work/reference.ts';
import type { Runner } from './runner.ts';

export const runHttp: Runner = (shift, { task, params }, outputFile) => {
  const work = task.work as HttpWork;
  const idempotencyKey = `${task.id}-${(task.occurrences ?? 0) + 1}`;
  const exchange = new Exchange(firstHop(work, bodyOf(work, params), idempotencyKey));
  let stopRequest: StopRequest | undefined;

  const noteFailure = async (outcome: Outcome): Promise<Outcome> => {
    if (!outcome.error || stopRequest?.reason === 'cancel') return outcome;
    const { message } = stopRequest ?? outcome.error;
    logFailedAttempt(shift.site.home, task, outputFile, message);
    if (work.served && task.repeat) {
      const response = JSON.stringify(taskqResponseOf(JSON.parse(outcome.result ?? 'null'), message));
      await shift.write((tx) => setValues(tx, task.id, [[LAST_FAILURE_KEY, response]]));
    }
    return outcome;
  };
  return {
    outcome: exchange.outcome.then(noteFailure),
    stop(request): void {
      stopRequest = request;
      exchange.abandon();
    },
  };
};

// Like any `onFailure`, a failure callback has the status record as its params. TaskQ clients expect their own shape.
function bodyOf({ served }: HttpWork, params: string | undefined): string | undefined {
  if (!served?.failedOptions) return params;
  return JSON.stringify(taskqRecordOf(JSON.parse(params as string), served.failedOptions));
}
