import { Bell } from '../../home/bell.ts';
import type { Home } from '../../home/home.ts';
import { ChunkedLog } from '../../mongo/chunked-log.ts';
import { MongoConnection } from '../../mongo/connection.ts';
import { durableCollection } from '../../mongo/durable-collection.ts';
import type { Cluster } from '../cluster.ts';
import { followHost } from '../hosts/this-host.ts';
import type { Queue } from '../queue.ts';
import { MongoLeases } from './leases.ts';
import { MongoQueue } from './queue.ts';
import { LOGS } from './schema.ts';

export function openCluster(home: Home, defaultSlots: number): { home: Home; queue: Queue; cluster: Cluster } {
  const connection = MongoConnection.to(home.queueUrl as string);
  const queue = new MongoQueue(home, followHost(home, defaultSlots));
  const cluster: Cluster = {
    leases: new MongoLeases(connection),
    workersBell: new Bell(home.path('workers-bell')),
    now: () => queue.now(),
    logOf: (id) => new ChunkedLog(durableCollection(connection, LOGS), id),
  };
  return { home, queue, cluster };
}
