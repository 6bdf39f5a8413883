import { sleep } from '../../common/alarm.ts';
import { steadyNow } from '../../common/clock.ts';
import { showUrl } from '../../common/mongo-url.ts';
import { Bell } from '../../home/bell.ts';
import type { Home } from '../../home/home.ts';
import { MongoConnection } from '../../mongo/connection.ts';
import { isOutage, isSnapshotLost } from '../../mongo/errors.ts';
import type { Host, Steps } from '../contract.ts';
import type { Queue } from '../queue.ts';
import { type Operation, Transaction } from '../transaction.ts';
import { type HandedOver, type HandOver, handOver } from '../transitions/hand-over.ts';
import { Changes } from './changes.ts';
import { HeadReader, type View } from './head.ts';
import { OplogWait } from './oplog-wait.ts';
import { Pace } from './pace.ts';
import { MongoStore } from './store.ts';
import { Writer } from './writer.ts';

const CONFLICTS_BEFORE_TURN = 2;
const SHORTEST_TURN_MS = 1000;
const MAX_SETBACKS = 6;
const SETBACK_PAUSE_MS = 50;
const LEAST_DOUBT_PATIENCE_MS = 60_000;

/** The queue in MongoDB. An operation runs on a view with no lock, and again if another write came first. */
export class MongoQueue implements Queue {
  readonly #host: () => Host;
  readonly #connection: MongoConnection;
  readonly #head: HeadReader;
  readonly #writer: Writer;
  readonly #changes: Changes;
  readonly #oplogWait: OplogWait;
  readonly #bell: Bell;
  readonly #pace = new Pace();
  #lastWrite: Promise<unknown> = Promise.resolve();
  #afterLastWrite: View | undefined;
  #outage: { error: unknown } | undefined;

  constructor(home: Home, host: () => Host) {
    const url = home.queueUrl as string;
    this.#host = host;
    this.#connection = MongoConnection.to(url);
    this.#head = new HeadReader(this.#connection, showUrl(url));
    // A worker must learn of a claim for as long as that claim can last.
    this.#writer = new Writer(this.#connection, this.#head, Math.max(LEAST_DOUBT_PATIENCE_MS, this.host.leaseMs ?? 0));
    this.#changes = new Changes(this.#connection);
    this.#oplogWait = new OplogWait(this.#connection);
    this.#bell = new Bell(home.bellFile);
  }

  get host(): Host {
    return this.#host();
  }

  now(): number {
    return this.#head.now();
  }

  read<T>(operation: Operation<T>): Promise<T> {
    return this.#onLiveSnapshot(async () => {
      const store = new MongoStore(await this.#head.read());
      return drive(operation(await drive(Transaction.begin(store, this.host, this.now()))));
    });
  }

  write<T>(operation: Operation<T>): Promise<T> {
    const earlierOutage = this.#outage;
    const written = this.#lastWrite.then(() => {
      // Writes that have waited through an outage share its error, and do not each wait for their own.
      if (this.#outage && this.#outage !== earlierOutage) throw this.#outage.error;
      return this.#onLiveSnapshot(() => this.#write(operation));
    });
    this.#lastWrite = written.catch((error) => {
      if (isOutage(error?.cause) && error !== this.#outage?.error) this.#outage = { error };
    });
    return written;
  }

  handOver(request: HandOver): Promise<HandedOver> {
    return this.write((tx) => handOver(tx, request));
  }

  onChange(listener: () => void): () => void {
    const stops = [this.#changes.listen(listener), this.#bell.listen(listener)];
    return () => {
      for (const stop of stops) stop();
    };
  }

  notify(): void {
    this.#bell.ring({ mayWait: true });
  }

  async close(): Promise<void> {
    await this.#lastWrite;
    this.#changes.close();
    this.#bell.close();
    await this.#connection.close();
  }

  async #write<T>(operation: Operation<T>): Promise<T> {
    const { isFlooding } = this.#pace;
    // A write that follows our last one closely assumes that nobody has written in between.
    let assumed = isFlooding ? this.#afterLastWrite : undefined;
    this.#afterLastWrite = undefined;
    let turnMs = SHORTEST_TURN_MS;

    for (let conflicts = 0, setbacks = 0; ; conflicts++, assumed = undefined) {
      if (!assumed?.snapshot.isReusable) assumed = undefined;
      const view = assumed ?? (await this.#awaitTurn(conflicts >= CONFLICTS_BEFORE_TURN ? turnMs : undefined));
      const hasTurn = view.turn?.writer === this.#writer.id;
      const store = new MongoStore(view);
      const startedAt = steadyNow();
      const run = await this.#run(store, operation);

      if ('error' in run || (store.writes.size === 0 && !run.isBarrier)) {
        // Only a commit would have shown that the assumption was right.
        if (assumed) continue;
        if (hasTurn) await this.#writer.endTurn();
        if ('error' in run) throw run.error;
        return run.result;
      }
      const ranUntil = steadyNow();
      const commit = await this.#writer.commit(view, store.writes, turnMs);
      if (commit.isStored) {
        this.#afterLastWrite = commit.view;
        this.#pace.noteCommit(steadyNow() - ranUntil, isFlooding);
        if (this.#pace.isInLongFlood) this.#oplogWait.prolong();
        if (!run.isRoutine) this.#bell.ring({ mayWait: true });
        return run.result;
      }
      if (commit.error && ++setbacks > MAX_SETBACKS) throw commit.error;
      turnMs = Math.max(turnMs, 2 * (steadyNow() - startedAt));
      if (conflicts === 0) continue;
      if (isFlooding && run.isRoutine) await this.#pace.standBack(async () => (await this.#head.read()).version);
      else await this.#pace.backOff();
    }
  }

  async #run<T>(store: MongoStore, operation: Operation<T>): Promise<Run<T>> {
    try {
      const tx = await drive(Transaction.begin(store, this.host, this.now()));
      const result = await drive(operation(tx));
      await drive(tx.end());
      return { result, isRoutine: tx.isRoutine, isBarrier: tx.isBarrier };
    } catch (error) {
      return { error };
    }
  }

  /** A view in which no other writer has a turn. With `turnMs`, one in which we have. */
  async #awaitTurn(turnMs: number | undefined): Promise<View> {
    for (let polls = 1, hasAsked = false; ; ) {
      const view = await this.#head.read();
      const { turn } = view;
      const isOurs = turn?.writer === this.#writer.id;
      if (turn && !isOurs && turn.until > this.now()) {
        await sleep(this.#pace.pollMs(polls++));
        continue;
      }
      if (turn) await this.#writer.abort(turn);
      if (turnMs === undefined || (isOurs && hasAsked)) return view;
      await this.#writer.takeTurn(view, turnMs);
      hasAsked = true;
    }
  }

  /** Starts again if the server has lost the snapshot, as it does in a restart. */
  async #onLiveSnapshot<T>(action: () => Promise<T>): Promise<T> {
    for (let setbacks = 0; ; setbacks++) {
      try {
        return await action();
      } catch (error) {
        if (!isSnapshotLost(error) || setbacks >= MAX_SETBACKS) throw error;
        this.#head.forget();
        await sleep(setbacks * SETBACK_PAUSE_MS);
      }
    }
  }
}

type Run<T> = { result: T; isRoutine: boolean; isBarrier: boolean } | { error: unknown };

async function drive<T>(steps: Steps<T>): Promise<T> {
  let step = steps.next();
  while (!step.done) step = steps.next(step.value instanceof Promise ? await step.value : step.value);
  return step.value;
}
