import { availableParallelism, hostname } from 'node:os';
import { StorageError } from '../common/errors.ts';
import type { Home } from '../home/home.ts';
import type { Queue } from './queue.ts';
import { SqliteQueue } from './sqlite/queue.ts';

/** A home and its queue. */
export interface Site {
  home: Home;
  queue: Queue;
}

const LEAST_DEFAULT_SLOTS = 2;

export async function openSite(home: Home): Promise<Site> {
  if (home.queueUrl) throw new StorageError('This build has no MongoDB queue. Unset TASKFORK_QUEUE.');
  const defaultSlots = Math.max(availableParallelism(), LEAST_DEFAULT_SLOTS);
  // Not the host's name, which can change under a laptop or a container while its tasks stay.
  return { home, queue: new SqliteQueue(home, { id: 'local', name: hostname(), defaultSlots }) };
}
