// Linux opens /dev/stderr anew, so `echo oops >/dev/stderr` would empty a log that was the command's own descriptor.
// So a command prints into a pipe. Node's pipes are sockets, which can't be opened that way at all.
import { spawn, spawnSync } from 'node:child_process';
import { closeSync, constants, openSync, writeSync } from 'node:fs';
import { Socket, type SocketConstructorOpts } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { codeOf, messageOf, StorageError } from '../../common/errors.ts';
import { openPrivateFile, removeFile } from '../../common/files.ts';
import { newId } from '../../common/ids.ts';
import type { Home } from '../../home/home.ts';
import { retry } from '../../recording/persist.ts';

const FOR_READING = constants.O_RDONLY | constants.O_NONBLOCK;
const NO_ROOM = new Set<unknown>(['ENOSPC', 'EDQUOT']);
/** The PATH of a task need not lead to the system's programs. */
const env = { PATH: `/usr/bin:/bin:${process.env.PATH}` };
/** Shared, because each piece is stored or copied before the next is read. */
const buffer = Buffer.allocUnsafe(64 * 1024);
/** Descriptors of pipes that nobody writes to any more. Making one takes a process. */
const sparePipes: number[] = [];

export interface CommandOutput {
  /** The command's stdout and stderr. Close it once the command has it. */
  readonly descriptor: number;
  /** Call this once the command has ended. It resolves when all that it printed is in the file. */
  finish?(): Promise<void>;
}

export function openOutput(home: Home, file: string): CommandOutput {
  const log = openPrivateFile(file, 'a');
  const pipe = process.platform === 'linux' ? (sparePipes.pop() ?? makePipe(home)) : undefined;
  return pipe === undefined ? { descriptor: log } : new PipedOutput(pipe, log, file);
}

/** `undefined` in an image with no mkfifo, where the log itself has to do. */
function makePipe(home: Home): number | undefined {
  const path = home.path(`pipe-${newId()}`);
  if (spawnSync('mkfifo', ['-m', '600', path], { env, stdio: 'ignore' }).status !== 0) return undefined;
  const pipe = openSync(path, FOR_READING);
  removeFile(path);
  return pipe;
}

class PipedOutput implements CommandOutput {
  readonly descriptor: number;
  readonly #pipe: number;
  readonly #log: number;
  readonly #file: string;
  readonly #reader: Socket;
  #hasEnded = false;
  #waitingForRoom: Promise<void> | undefined;
  #failure: unknown;

  constructor(pipe: number, log: number, file: string) {
    this.#pipe = pipe;
    this.#log = log;
    this.#file = file;
    const fd = openSync(`/proc/self/fd/${pipe}`, FOR_READING);
    // Readable too, so that this worker's death breaks no pipe, which would send a script on to its next line.
    this.descriptor = openSync(`/proc/self/fd/${pipe}`, constants.O_RDWR);
    const onread = { buffer, callback: (length: number) => this.#store(buffer.subarray(0, length)) };
    this.#reader = new Socket({ fd, writable: false, onread } as SocketConstructorOpts).once('end', () => {
      this.#hasEnded = true;
      closeSync(log);
      sparePipes.push(pipe);
    });
  }

  async finish(): Promise<void> {
    if (!this.#hasEnded) await this.#readWhatIsThere();
    if (!this.#hasEnded) this.#leaveToCat();
    if (this.#failure) {
      throw new StorageError(`The log ${this.#file} could not be written: ${messageOf(this.#failure)}.`);
    }
  }

  /** False makes the reader pause, and so the command too, until the disk has room. */
  #store(bytes: Buffer): boolean {
    let rest = bytes;
    const write = (): void => {
      while (rest.length > 0) rest = rest.subarray(writeSync(this.#log, rest));
    };
    try {
      if (!this.#failure) write();
      return true;
    } catch {
      rest = Buffer.from(rest);
      this.#waitingForRoom = this.#resumeAfter(retry(write, (error) => NO_ROOM.has(codeOf(error))));
      return false;
    }
  }

  async #resumeAfter(written: Promise<void>): Promise<void> {
    this.#failure = await written.catch((error) => error);
    this.#waitingForRoom = undefined;
    this.#reader.resume();
  }

  // One whole turn of the event loop empties the pipe. A process in the background may be filling it again.
  async #readWhatIsThere(): Promise<void> {
    do {
      await this.#waitingForRoom;
      await nextTurn();
      await nextTurn();
    } while (this.#waitingForRoom);
  }

  /** What the command has left in the background may outlive this worker, and needs a reader then too. */
  #leaveToCat(): void {
    spawn('cat', { env, stdio: [this.#pipe, this.#log, 'ignore'], cwd: '/', detached: true })
      .on('error', console.error)
      .unref();
    this.#reader.destroy();
    closeSync(this.#pipe);
    closeSync(this.#log);
  }
}
