import type { Client } from '../client/client.ts';
import { writeWithEnvironment } from '../client/storing.ts';
import { currentUmask } from '../common/umask.ts';
import type { Steps } from '../queue/contract.ts';
import type { Owner } from '../queue/schedules.ts';
import type { Transaction } from '../queue/transaction.ts';
import { refuseWhileImporting } from '../work/importing.ts';

/** Runs an operation that may give runs this process's environment, umask and Node binary. */
export function writeAsOwner<T>(client: Client, operation: (tx: Transaction, owner: Owner) => Steps<T>): Promise<T> {
  refuseWhileImporting();
  const environment = client.contexts.environment();
  return writeWithEnvironment(client, environment, (tx) =>
    operation(tx, { environment: environment.name, host: tx.host.id, node: process.execPath, umask: currentUmask() }),
  );
}
