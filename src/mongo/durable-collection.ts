import type { Collection, Document } from 'mongodb';
import type { MongoConnection } from './connection.ts';

/** Runs an operation on one collection, and again after an outage, so the operation must be safe to repeat. */
export type UseCollection<Schema extends Document> = <T>(
  operation: (collection: Collection<Schema>) => Promise<T>,
) => Promise<T>;

/** A write is acknowledged once it is in the server's journal, so it survives a crash of the server. */
export function durableCollection<Schema extends Document>(
  connection: MongoConnection,
  name: string,
  patienceMs?: () => number | undefined,
): UseCollection<Schema> {
  return (operation) =>
    connection.runRepeatable((database) => {
      const writeConcern = { ...database.writeConcern, journal: true };
      return operation(database.collection<Schema>(name, { writeConcern }));
    }, patienceMs?.());
}
