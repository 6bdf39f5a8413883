import type { Client } from '../client/client.ts';
import { writeWithEnvironment } from '../client/storing.ts';
import { currentUmask } from '../common/umask.ts';
import { INHERITED_NODE_FLAGS } from '../process/node-flags.ts';
import type { Steps } from '../queue/contract.ts';
import type { Owner } from '../queue/schedules.ts';
import type { Transaction } from '../queue/transaction.ts';
import { refuseWhileImporting } from '../work/importing.ts';

/** Runs an operation that may give runs this process's environment, umask and Node binary. */
export function writeAsOwner<T>(client: Client, operation: (tx: Transaction, owner: Owner) => Steps<T>): Promise<T> {
  refuseWhileImporting();
  const environment = client.contexts.environment();
  const traits = { node: process.execPath, nodeFlags: INHERITED_NODE_FLAGS, umask: currentUmask() };
  return writeWithEnvironment(client, environment, (tx) =>
    operation(tx, { environment: environment.name, host: tx.host.id, ...traits }),
  );
}
