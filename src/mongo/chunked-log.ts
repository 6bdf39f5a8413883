import type { Binary, ObjectId } from 'mongodb';
import type { UseCollection } from './durable-collection.ts';
import { driver, isDuplicateKey } from './errors.ts';
import { type WriteCheck, WriteQueue } from './write-queue.ts';

interface Chunk {
  /** The task's id and the offset of the first byte. Two writers cannot both take an offset, and no index is needed. */
  _id: string;
  end: number;
  bytes: Binary;
  /** Tells a writer that lost its acknowledgement whether the chunk at its offset is its own. */
  stamp: ObjectId;
}

const CHUNK_BYTES = 128 * 1024;
const OFFSET_DIGITS = String(Number.MAX_SAFE_INTEGER).length;

/** One task's log as a gapless run of documents. Any number of processes may append. */
export class ChunkedLog {
  readonly #use: UseCollection<Chunk>;
  readonly #taskId: string;
  readonly #appends: WriteQueue<Uint8Array>;

  constructor(use: UseCollection<Chunk>, taskId: string, check?: WriteCheck) {
    this.#use = use;
    this.#taskId = taskId;
    this.#appends = new WriteQueue((pieces) => this.#store(pieces), check);
  }

  /** Calls keep their order. Up to 128 KiB stay in one piece, whoever else appends. */
  append(bytes: Uint8Array): Promise<void> {
    return this.#appends.add(Buffer.from(bytes));
  }

  /** Appends where the log is thought to end. It stops, and answers false, where another writer has come first. */
  async appendAt(offset: number, bytes: Uint8Array): Promise<boolean> {
    let end = offset;
    for (const chunk of packIntoChunks([bytes])) {
      if (!(await this.#insertAt(end, chunk))) return false;
      end += chunk.length;
    }
    return true;
  }

  /** Up to `maxBytes` from the offset, and fewer only at the end of the log. */
  async read(offset: number, maxBytes: number): Promise<Buffer> {
    await this.#appends.idle();
    return this.#use(async (chunks) => {
      const lastToStart = [{ $match: this.#startingIn(0, offset + 1) }, { $sort: { _id: -1 } }, { $limit: 1 }];
      const [first] = await chunks.aggregate<Chunk>([...lastToStart, { $match: { end: { $gt: offset } } }]).toArray();
      if (!first) return Buffer.alloc(0);

      const limit = offset + maxBytes;
      const rest = first.end < limit ? await chunks.find(this.#startingIn(first.end, limit)).sort('_id').toArray() : [];
      const skipped = offset - (first.end - first.bytes.length());
      return Buffer.concat([first, ...rest].map(({ bytes }) => bytes.value())).subarray(skipped, skipped + maxBytes);
    });
  }

  async size(): Promise<number> {
    await this.#appends.idle();
    return this.#storedSize();
  }

  async remove(): Promise<void> {
    await this.#appends.idle();
    await this.#use((chunks) => chunks.deleteMany(this.#startingIn(0, Infinity)));
  }

  /** Resolves once the appends so far have been stored, or have failed. */
  idle(): Promise<void> {
    return this.#appends.idle();
  }

  async #store(pieces: Uint8Array[]): Promise<void> {
    let end = await this.#storedSize();
    for (const bytes of packIntoChunks(pieces)) {
      while (!(await this.#insertAt(end, bytes))) end = await this.#storedSize();
      end += bytes.length;
    }
  }

  /** Whether the bytes are now at that offset. They are not if another writer took it first. */
  #insertAt(start: number, bytes: Uint8Array): Promise<boolean> {
    const { Binary, ObjectId } = driver();
    const chunk = {
      _id: this.#idAt(start),
      end: start + bytes.length,
      bytes: new Binary(bytes),
      stamp: new ObjectId(),
    };
    return this.#use(async (chunks) => {
      try {
        await chunks.insertOne(chunk);
        return true;
      } catch (error) {
        if (!isDuplicateKey(error)) throw error;
        return (await chunks.findOne({ _id: chunk._id, stamp: chunk.stamp }, { projection: { _id: 1 } })) !== null;
      }
    });
  }

  async #storedSize(): Promise<number> {
    const options = { sort: { _id: -1 }, projection: { end: 1 } } as const;
    const last = await this.#use((chunks) => chunks.findOne(this.#startingIn(0, Infinity), options));
    return last?.end ?? 0;
  }

  #startingIn(from: number, below: number): { _id: { $gte: string; $lt: string } } {
    return { _id: { $gte: this.#idAt(from), $lt: this.#idAt(Math.min(below, Number.MAX_SAFE_INTEGER)) } };
  }

  #idAt(offset: number): string {
    return `${this.#taskId}/${String(offset).padStart(OFFSET_DIGITS, '0')}`;
  }
}

/** Joins small pieces, and cuts only those that are larger than a chunk. */
function* packIntoChunks(pieces: Uint8Array[]): Generator<Uint8Array> {
  let parts: Uint8Array[] = [];
  let size = 0;
  for (const piece of pieces) {
    for (let start = 0; start < piece.length; start += CHUNK_BYTES) {
      const part = piece.subarray(start, start + CHUNK_BYTES);
      if (size + part.length > CHUNK_BYTES) {
        yield Buffer.concat(parts);
        parts = [];
        size = 0;
      }
      parts.push(part);
      size += part.length;
    }
  }
  if (size > 0) yield Buffer.concat(parts);
}
