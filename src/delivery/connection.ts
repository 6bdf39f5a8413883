import { StringDecoder } from 'node:string_decoder';
import type { Client } from 'undici';
import { requireLazily } from '../common/require.ts';
import type { Outgoing } from './outgoing.ts';

const MAX_KEPT_BYTES = 64 * 1024;

export interface Answer {
  status: number;
  location: string | undefined;
  /** Its first 64 KiB. */
  body: string;
}

export const isSuccess = (status: number): boolean => status >= 200 && status < 300;

/**
 * A connection that carries one request at a time, and is pooled between them.
 * undici's own pools can't hang up on a target that stalls before the request is sent, as in a TLS handshake.
 */
export class Connection {
  static readonly #idle = new Map<string, Connection[]>();

  readonly #origin: string;
  readonly #client: Client;
  readonly #hangingUp = new AbortController();
  #isOpen = false;

  private constructor(origin: string) {
    const { Client } = requireLazily('undici') as typeof import('undici');
    const { signal } = this.#hangingUp;
    this.#origin = origin;
    // The task's timeout is the only one.
    this.#client = new Client(origin, { headersTimeout: 0, bodyTimeout: 0, connect: { timeout: 0, signal } })
      .on('connect', () => {
        this.#isOpen = true;
      })
      .on('disconnect', () => this.#leavePool());
  }

  /** It is the caller's alone until its `send` has settled. */
  static to(origin: string): Connection {
    return Connection.#idle.get(origin)?.pop() ?? new Connection(origin);
  }

  send({ url, method, headers, body }: Outgoing): Promise<Answer> {
    return new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      let head: Omit<Answer, 'body'>;
      let size = 0;
      const answer = (): void => resolve({ ...head, body: decode(chunks, size) });
      this.#client.dispatch(
        { path: url.pathname + url.search, method, headers, body },
        {
          onRequestStart: () => undefined,
          onResponseStart: (_controller, status, { location }) => {
            head = { status, location: Array.isArray(location) ? location[0] : location };
          },
          onResponseData: (_controller, chunk) => {
            if (size < MAX_KEPT_BYTES) chunks.push(chunk);
            size += chunk.length;
            // A success is read to its end, because many servers abandon their work when the client leaves.
            if (size <= MAX_KEPT_BYTES || isSuccess(head.status)) return;
            answer();
            this.hangUp();
          },
          onResponseEnd: () => {
            this.#joinPool();
            answer();
          },
          onResponseError: (_controller, error) => {
            reject(error);
            this.hangUp();
          },
        },
      );
    });
  }

  /** Makes the request under way fail. */
  hangUp(): void {
    if (this.#hangingUp.signal.aborted) return;
    this.#leavePool();
    this.#hangingUp.abort();
    this.#client.destroy();
  }

  #joinPool(): void {
    if (!this.#isOpen) return;
    const idle = Connection.#idle.get(this.#origin);
    if (idle) idle.push(this);
    else Connection.#idle.set(this.#origin, [this]);
  }

  #leavePool(): void {
    this.#isOpen = false;
    const idle = Connection.#idle.get(this.#origin) ?? [];
    if (idle.includes(this)) idle.splice(idle.indexOf(this), 1);
    if (idle.length === 0) Connection.#idle.delete(this.#origin);
  }
}

// The decoder holds back a character that the cut has split.
function decode(chunks: Buffer[], size: number): string {
  return size === 0 ? '' : new StringDecoder().write(Buffer.concat(chunks, Math.min(size, MAX_KEPT_BYTES)));
}
