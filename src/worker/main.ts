// The entry of every worker.
import { closeSync, openSync, readSync } from 'node:fs';
import { InvalidInputError } from '../common/errors.ts';
import { setSqliteAddon } from '../common/sqlite.ts';
import { Home } from '../home/home.ts';
import { keyOf, thisProcess } from '../process/identity.ts';
import { DAEMON_PREFIX } from '../process/marker.ts';
import type { Steps } from '../queue/contract.ts';
import { openSite } from '../queue/open.ts';
import type { RunningTask } from '../queue/task.ts';
import type { Transaction } from '../queue/transaction.ts';
import { type Assignment, assignmentOf } from '../queue/transitions/claim.ts';
import type { Orders } from './launch.ts';
import { restoreNodeOptions } from './node-options.ts';
import { ScriptWorker } from './script/worker.ts';
import { Shift } from './shift.ts';

async function main(): Promise<void> {
  if (!process.argv0.startsWith(DAEMON_PREFIX)) {
    throw new InvalidInputError(
      "taskfork's worker was started in place of your script. In a task, process.argv[1] is that worker, and cluster.fork() runs it too. Name your own file, as in fork(file) or cluster.setupPrimary({ exec: file }).",
    );
  }
  // Taken off the command line, which a launching script reads when it is imported.
  const orders: Orders = JSON.parse(process.argv.pop() as string);
  restoreNodeOptions();
  setSqliteAddon(orders.sqliteAddon);
  const site = await openSite(new Home());

  const { home, cluster } = site;
  const lease = cluster && (await (await import('./lease/keeper.ts')).LeaseKeeper.start(home, cluster));

  // The parent closes our stdin once it has stored the claim, and the kernel does if it dies first.
  // Not readFileSync: after its look at a socket, Node's next require() leaves symbolic links unresolved.
  readSync(0, Buffer.alloc(1));
  closeSync(0);
  openSync('/dev/null', 'r');

  const shift = new Shift(site, orders.workerKey, lease);
  const first = await claimMadeForUs(shift, orders.id);

  if (orders.kind === 'script') {
    await new ScriptWorker(shift).work(first);
  } else {
    const { superviseAll } = await import('./supervised/worker.ts');
    await superviseAll(shift, orders.kind, first);
  }
  await shift.end();
  // Whatever the work left pending ends here.
  process.exit(0);
}

async function claimMadeForUs(shift: Shift, id: string): Promise<Assignment | undefined> {
  function* find(tx: Transaction): Steps<Assignment | undefined> {
    const task = yield* tx.task(id);
    const isOurs = task?.claim && keyOf(task.claim.holder) === keyOf(thisProcess());
    return isOurs ? yield* assignmentOf(tx, task as RunningTask) : undefined;
  }
  const found = await shift.read(find);
  if (found || !shift.site.cluster) return found;
  // If the parent was killed, its claim may still be on its way to the server.
  return shift.write((tx) => {
    tx.isBarrier = true;
    return find(tx);
  });
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
