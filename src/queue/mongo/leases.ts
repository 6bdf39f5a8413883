import type { MongoConnection } from '../../mongo/connection.ts';
import { durableCollection, type UseCollection } from '../../mongo/durable-collection.ts';
import type { Leases } from '../cluster.ts';
import { DURABLY, LEASES } from './schema.ts';

interface Lease {
  _id: string;
  renewedAt: Date;
}

/** Leases are no part of the queue's transactions, so that a renewal never waits for another writer. */
export class MongoLeases implements Leases {
  readonly #use: UseCollection<Lease>;

  constructor(connection: MongoConnection) {
    this.#use = durableCollection(connection, LEASES);
  }

  async renew(name: string): Promise<number> {
    const options = { upsert: true, returnDocument: 'after', writeConcern: DURABLY } as const;
    const lease = await this.#use((leases) =>
      leases.findOneAndUpdate({ _id: name }, { $currentDate: { renewedAt: true } }, options),
    );
    return (lease as Lease).renewedAt.getTime();
  }

  async renewals(names: string[]): Promise<Map<string, number>> {
    const found = await this.#use((leases) => leases.find({ _id: { $in: names } }).toArray());
    return new Map(found.map(({ _id, renewedAt }) => [_id, renewedAt.getTime()]));
  }
}
