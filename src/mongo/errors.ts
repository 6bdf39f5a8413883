import { codeOf, messageOf, StorageError } from '../common/errors.ts';
import { maskPasswords } from '../common/mask.ts';
import { showUrl } from '../common/mongo-url.ts';
import { requireLazily } from '../common/require.ts';

const DUPLICATE_KEY = 11000;
const TOO_LARGE_FOR_CACHE = 388;
const LOGIN_CODES = new Set([13, 18]);
/** What a server answers while it shuts down, or hands over to another primary. */
const GOING_AWAY_CODES = new Set([6, 7, 89, 91, 189, 262, 9001, 10107, 11600, 11602, 13435, 13436]);
/** A snapshot is too old or unavailable, or its reader was interrupted. */
const SNAPSHOT_LOST_CODES = new Set([43, 175, 237, 239, 246, 11601]);
/** A transaction met a lock or a conflict, ran out of time, or was aborted. */
const ABORTED_CODES = new Set([24, 112, 251, 290]);
/** The driver lets these through as they are when it writes to a socket that the server has just closed. */
const SOCKET_CODES = new Set<unknown>(['EPIPE', 'ECONNRESET', 'ERR_STREAM_DESTROYED']);

export function driver(): typeof import('mongodb') {
  return requireLazily('mongodb');
}

function serverCodeOf(error: unknown): number {
  return error instanceof driver().MongoServerError ? Number(error.code) : 0;
}

export function isDuplicateKey(error: unknown): boolean {
  return serverCodeOf(error) === DUPLICATE_KEY;
}

/** Whether the server could not be reached, or went away. A write that failed so may have been applied. */
export function isOutage(error: unknown): boolean {
  const { MongoNetworkError, MongoServerSelectionError } = driver();
  if (error instanceof MongoNetworkError || error instanceof MongoServerSelectionError) return true;
  return SOCKET_CODES.has(codeOf(error)) || GOING_AWAY_CODES.has(serverCodeOf(error));
}

/** For what a connection throws, whose cause is the driver's error. */
export function isSnapshotLost(error: unknown): boolean {
  return SNAPSHOT_LOST_CODES.has(serverCodeOf((error as Error | undefined)?.cause));
}

/** Whether trying again may succeed, for what a connection throws. */
export function isTransient(error: unknown): boolean {
  const cause = (error as Error | undefined)?.cause;
  return isOutage(cause) || isSnapshotLost(error) || ABORTED_CODES.has(serverCodeOf(cause));
}

export function storageErrorFor(url: string, cause: unknown): StorageError {
  const problem = `MongoDB at ${showUrl(url)}: ${maskPasswords(messageOf(cause)).replace(/\.$/, '')}.`;
  if (isOutage(cause)) return new StorageError(`Cannot reach ${problem} ${remedyForOutage(cause)}`, { cause });
  if (LOGIN_CODES.has(serverCodeOf(cause))) {
    return new StorageError(`Cannot log in to ${problem} Check the URL's user, password and authSource.`, { cause });
  }
  if (serverCodeOf(cause) === TOO_LARGE_FOR_CACHE) {
    return new StorageError(`Cannot use ${problem} Submit less at once, or give the server a larger cache.`, { cause });
  }
  // A parser's error may quote the URL, so it is not kept as the cause.
  return new StorageError(`Cannot use ${problem}`, cause instanceof driver().MongoServerError ? { cause } : {});
}

/** The driver times out in the same words for a server that answers, but not as the URL expects. */
function remedyForOutage(error: unknown): string {
  const servers = error instanceof driver().MongoServerSelectionError ? error.reason?.servers : undefined;
  // It forgets the members of any other set.
  if (servers?.size === 0) return "Check that the URL's replicaSet is the name of the server's replica set.";
  const isUninitiated = [...(servers?.values() ?? [])].some(({ type }) => type === 'RSGhost');
  return isUninitiated ? 'Its replica set is not set up: run rs.initiate() in mongosh.' : 'Check that the server runs.';
}
