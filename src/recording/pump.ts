import type { Handler } from '../handler/handler.ts';
import { byteLogOf } from '../handler/read-log.ts';
import type { Home } from '../home/home.ts';
import { divertPrinting } from './divert.ts';
import { persistWithHandler } from './persist.ts';
import { byteSink, lineSink, type Sink } from './sinks.ts';
import { Spool } from './spool.ts';

/** Carries a task's output from its spool to a handler whose log is not a plain file. */
export class LogPump {
  readonly #spool: Spool;
  readonly #sink: Sink;

  constructor(home: Home, spoolFile: string, handler: Handler) {
    this.#spool = new Spool(spoolFile);
    this.#sink = sinkOf(home, handler);
  }

  /** Delivers one piece, and says whether there was one. */
  async deliverPiece(isLast = false): Promise<boolean> {
    return this.#spool.undeliveredSize() > 0 && this.#sink(this.#spool, isLast);
  }

  /**
   * Delivers all that is left, one call at a time through `inTurn`. If the handler stays down, the spool is kept and
   * the answer is a warning, unless `insists` says to go on.
   */
  async finish(inTurn: <T>(call: () => Promise<T>) => Promise<T>, insists: () => boolean): Promise<string | undefined> {
    const spool = this.#spool;
    // A process that the task left behind may print for ever, and the task must still end.
    const end = spool.offset + spool.undeliveredSize();
    let problem: string | undefined;
    while (spool.offset < end) {
      const { offset } = spool;
      let isEmpty = false;
      problem = await persistWithHandler(async () => {
        isEmpty = !(await inTurn(() => this.deliverPiece(true)));
      });
      // A handler that is slow but getting on is not down.
      if (spool.offset > offset || insists()) problem = undefined;
      if (problem !== undefined || isEmpty) break;
    }
    spool.close();
    return problem && `The handler could not store the whole log (${problem}). The output is kept in ${spool.file}.`;
  }
}

function sinkOf(home: Home, handler: Handler): Sink {
  const byteLog = byteLogOf(handler, 'writeLog');
  if (byteLog) return byteSink(byteLog);
  const sink = lineSink(handler.writeLog.bind(handler));
  // A writeLog that prints would otherwise be handed its own output, without end.
  return (spool, isLast) => divertPrinting(home.ownLog, () => sink(spool, isLast));
}
