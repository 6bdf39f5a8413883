import { availableParallelism, hostname } from 'node:os';
import type { Home } from '../home/home.ts';
import type { Cluster } from './cluster.ts';
import type { Queue } from './queue.ts';
import { SqliteQueue } from './sqlite/queue.ts';

/** A home and its queue. */
export interface Site {
  home: Home;
  queue: Queue;
  /** Present if other hosts may share the queue. */
  cluster?: Cluster;
}

const LEAST_DEFAULT_SLOTS = 2;

export async function openSite(home: Home): Promise<Site> {
  const defaultSlots = Math.max(availableParallelism(), LEAST_DEFAULT_SLOTS);
  if (home.queueUrl) return (await import('./mongo/open.ts')).openCluster(home, defaultSlots);
  // Not the host's name, which can change under a laptop or a container while its tasks stay.
  return { home, queue: new SqliteQueue(home, { id: 'local', name: hostname(), defaultSlots }) };
}
