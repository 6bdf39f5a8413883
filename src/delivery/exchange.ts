import { errorRecord } from '../common/error-record.ts';
import { codeOf, messageOf } from '../common/errors.ts';
import type { Outcome } from '../work/outcome.ts';
import type { HttpResult } from '../work/types.ts';
import { type Answer, Connection, isSuccess } from './connection.ts';
import { type Hop, nextHop } from './outgoing.ts';
import { statusLine } from './status-line.ts';

const MAX_REDIRECTS = 5;

const REASONS: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused',
  ECONNRESET: 'the connection was reset',
  ENOTFOUND: 'the host name is unknown',
  UND_ERR_SOCKET: 'the connection closed before the answer was complete',
};

/** One attempt: a request, and the redirects that it leads to. */
export class Exchange {
  #connection: Connection | undefined;

  abandon(): void {
    this.#connection?.hangUp();
  }

  /** The outcome has the last answer as its result, if there was one. It never rejects. */
  async send(hop: Hop, redirectsLeft = MAX_REDIRECTS): Promise<Outcome> {
    let answer: Answer;
    try {
      this.#connection = Connection.to(hop.url.origin);
      answer = await this.#connection.send(hop);
    } catch (error) {
      // The host alone, because a path or a query can hold a secret.
      return { error: errorRecord('ConnectionError', `The request to ${hop.url.host} failed: ${reasonOf(error)}.`) };
    } finally {
      this.#connection = undefined;
    }

    const { status, location, body } = answer;
    const next = nextHop(hop, status, location);
    if (next && redirectsLeft > 0) return this.send(next, redirectsLeft - 1);

    const result = JSON.stringify({ status, body } satisfies HttpResult);
    if (isSuccess(status)) return { result };
    const why = next ? `, after the ${MAX_REDIRECTS} redirects that are followed` : '';
    return { result, error: errorRecord('HttpError', `${hop.url.host} answered ${statusLine(status)}${why}.`) };
  }
}

function reasonOf(error: unknown): string {
  const code = codeOf(error);
  const reason = REASONS[code ?? ''] ?? (messageOf(error).trim() || 'no connection could be made');
  return code === undefined ? reason : `${reason} (${code})`;
}
