import { inodeOf } from '../common/files.ts';
import { type Home, idleTime } from '../home/home.ts';
import { ensureManager } from '../home/presence.ts';
import { openSite, type Site } from '../queue/open.ts';
import type { Queue, ReadHints, WriteHints } from '../queue/queue.ts';
import { countUnfinished, type Summary } from '../queue/records.ts';
import type { Operation } from '../queue/transaction.ts';
import { Contexts } from './contexts.ts';
import { Poller } from './poller.ts';

/** A user's connection to a queue. Any call that finds unfinished work sees to it that there is a manager. */
export class Client {
  readonly home: Home;
  readonly contexts: Contexts;
  readonly poller = new Poller(this);
  #site: Promise<Site> | undefined;
  /** Of the queue file that is open. */
  #inode: number | undefined;

  constructor(home: Home) {
    // A setting that no manager could start with is refused before any task is stored.
    idleTime();
    this.home = home;
    this.contexts = new Contexts(home);
  }

  site(): Promise<Site> {
    this.#site ??= openSite(this.home);
    return this.#site;
  }

  read<T>(operation: Operation<T>, hints?: ReadHints): Promise<T> {
    return this.#run(operation, (queue, noted) => queue.read(noted, hints));
  }

  write<T>(operation: Operation<T>, hints?: WriteHints): Promise<T> {
    return this.#run(operation, (queue, noted) => queue.write(noted, hints));
  }

  /** Releases the connection. A later call opens it again. */
  async close(): Promise<void> {
    const site = this.#site;
    this.#site = this.#inode = undefined;
    await (await site)?.queue.close();
  }

  async #run<T>(operation: Operation<T>, run: (queue: Queue, noted: Operation<T>) => Promise<T>): Promise<T> {
    // A file that has been deleted or moved away would still take tasks, which nobody would ever run.
    if (this.#inode !== undefined && this.#inode !== inodeOf(this.home.queueFile)) await this.close();
    const { queue } = await this.site();
    let summary: Summary | undefined;
    const answer = await run(queue, (tx) => {
      summary = tx.summary;
      return operation(tx);
    });
    this.#inode ??= inodeOf(this.home.queueFile);
    if (summary && needsManager(summary)) ensureManager(this.home);
    return answer;
  }
}

function needsManager(summary: Summary): boolean {
  return countUnfinished(summary.current) > 0 || summary.uncopied > 0 || Boolean(summary.startedFiles);
}
