import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { createSecureContext } from 'node:tls';
import { InvalidInputError, messageOf } from '../common/errors.ts';
import { expectBoolean, expectDuration, expectInteger, expectKey, expectOptions } from '../common/expect.ts';
import { appendToFile } from '../common/files.ts';
import type { HomeOptions } from '../home/home.ts';
import { expectHttpUrl } from '../work/external.ts';
import { type Address, parseAddress } from './listener.ts';

/** Times are in milliseconds. */
export interface ServeOptions extends HomeOptions {
  /** `127.0.0.1:8001` unless given. `:8001` is every interface, and port 0 picks a free one. */
  listen?: string | number;
  /** Opens the TaskQ routes. By default `TASKFORK_SECRET`, or one that the home keeps. */
  secret?: string;
  /** Opens every route. By default `TASKFORK_ADMIN_SECRET`, or one that the home keeps. */
  adminSecret?: string;
  /** Attempts after the first, for a task that does not say. 3 unless given. */
  retry?: number;
  /** The wait between attempts, for a task that does not say. 30000 unless given. */
  retryDelay?: number;
  /** The limit on one attempt, for a task that does not say. 20000 unless given, and 0 is none. */
  timeout?: number;
  /** The URL that is told of failures, for a task that does not say. */
  failureCallback?: string;
  /** The file that gets a line for each failed attempt. `http-errors.log` in the home unless given. */
  errorLog?: string;
  /** Cancels the unfinished tasks of every channel first. */
  clear?: boolean;
  /** The path of a PEM certificate, to serve HTTPS. */
  tlsCert?: string;
  /** The path of its PEM key. */
  tlsKey?: string;
}

/** What the server gives a task that does not say otherwise. */
export interface TaskDefaults {
  retry: number;
  retryDelay: number;
  timeout: number;
  /** Empty for none. */
  failureCallback: string;
  errorLog: string | undefined;
}

export interface Settings {
  address: Address;
  defaults: TaskDefaults;
  clear: boolean;
  tls: { cert: Buffer; key: Buffer } | null;
}

const OPTION_NAMES = [
  ...['listen', 'secret', 'adminSecret', 'retry', 'retryDelay', 'timeout', 'failureCallback'],
  ...['errorLog', 'clear', 'tlsCert', 'tlsKey', 'home', 'queue'],
];

export function checkServeOptions(options: ServeOptions): Settings {
  expectOptions(options, OPTION_NAMES);
  const { listen = '127.0.0.1:8001', retry = 3, retryDelay = 30_000, timeout = 20_000, failureCallback = '' } = options;
  return {
    address: parseAddress(listen),
    clear: expectBoolean(options.clear ?? false, 'The option "clear"'),
    tls: loadTls(options),
    defaults: {
      retry: expectInteger(retry, 'The option "retry"', 0),
      retryDelay: expectDuration(retryDelay, 'The option "retryDelay"'),
      timeout: expectDuration(timeout, 'The option "timeout"'),
      failureCallback: failureCallback === '' ? '' : expectHttpUrl(failureCallback, 'The failure callback'),
      errorLog: options.errorLog === undefined ? undefined : checkErrorLog(options.errorLog),
    },
  };
}

// Workers write it, much later and out of sight, so this is the moment to find out that they can't.
function checkErrorLog(path: string): string {
  const file = resolve(expectKey(path, 'The error log'));
  try {
    appendToFile(file, '');
  } catch (error) {
    throw new InvalidInputError(`The error log ${file} can't be written (${messageOf(error)}). Choose another file.`);
  }
  return file;
}

function loadTls({ tlsCert, tlsKey }: ServeOptions): Settings['tls'] {
  if (tlsCert === undefined && tlsKey === undefined) return null;
  if (!tlsCert || !tlsKey) throw new InvalidInputError('HTTPS needs a certificate and its key. Give both files.');
  try {
    const tls = { cert: readFileSync(tlsCert), key: readFileSync(tlsKey) };
    createSecureContext(tls);
    // OpenSSL compares the two only if they are of one type.
    if (new X509Certificate(tls.cert).checkPrivateKey(createPrivateKey(tls.key))) return tls;
    throw new Error('the key is for another certificate');
  } catch (error) {
    throw new InvalidInputError(
      `The certificate and key can't be used (${messageOf(error)}). Give the paths of two PEM files that belong together.`,
    );
  }
}
