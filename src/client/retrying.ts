import { InvalidInputError, TaskNotFoundError } from '../common/errors.ts';
import { newId } from '../common/ids.ts';
import { reopen } from '../queue/transitions/reopen.ts';
import type { Client } from './client.ts';
import { writeWithEnvironment } from './storing.ts';

/** Queues failed or cancelled tasks again, in order and in one step. Resolves to why, for each that can't be. */
export function retryTasks(client: Client, ids: readonly string[]): Promise<Map<string, Error>> {
  const environment = client.contexts.environment();
  return writeWithEnvironment(client, environment, function* (tx) {
    const retrier = { environment: environment.name, host: tx.host.id, node: process.execPath, nonce: newId() };
    const refusals = new Map<string, Error>();
    yield* tx.tasks(ids);
    for (const id of ids) {
      try {
        yield* reopen(tx, id, retrier);
      } catch (error) {
        // These come before anything has been changed.
        if (!(error instanceof InvalidInputError || error instanceof TaskNotFoundError)) throw error;
        refusals.set(id, error);
      }
    }
    return refusals;
  });
}
