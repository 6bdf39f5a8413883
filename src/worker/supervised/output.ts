// A command's output is the log file itself. But Linux opens /dev/stderr anew, so `echo oops >/dev/stderr` would empty
// that file, and a command that names such a path prints through a pipe instead. The others must not: Node drops what
// a full pipe has not taken when it exits, and makes the pipe non-blocking for its siblings too.
import { spawn, spawnSync } from 'node:child_process';
import { closeSync, constants, openSync } from 'node:fs';
import { sleep } from '../../common/alarm.ts';
import { openPrivateFile, removeFile, sizeOfFile } from '../../common/files.ts';
import { newId } from '../../common/ids.ts';
import type { Home } from '../../home/home.ts';
import { identify, isAwake, type ProcessId } from '../../process/identity.ts';

/** More than a pipe and cat's buffer hold. */
const MOST_BYTES_UNDER_WAY = 2 * 1024 * 1024;
/** The PATH of a task need not lead to the system's programs. */
const env = { PATH: `/usr/bin:/bin:${process.env.PATH}` };

export interface CommandOutput {
  /** The command's stdout and stderr. Close it once the command has it. */
  descriptor: number;
  /** Call this once the command has ended. It resolves when all that it printed is in the file. */
  finish?(): Promise<void>;
}

export function openOutput(home: Home, file: string, needsPipe: boolean): CommandOutput {
  const log = openPrivateFile(file, 'a');
  const pipe = needsPipe && makePipe(home);
  if (!pipe) return { descriptor: log };

  // A process of its own, which outlasts this worker and serves what the command leaves in the background.
  const cat = spawn('cat', { env, stdio: [pipe.reader, log, 'ignore'], cwd: '/', detached: true });
  cat.on('error', console.error).unref();
  closeSync(pipe.reader);
  closeSync(log);
  const copier = cat.pid === undefined ? undefined : identify(cat.pid);
  return { descriptor: pipe.writer, finish: copier && (() => untilCopied(copier, file)) };
}

/** Node's own pipes are sockets, which can't be opened by name. `undefined` in an image with no mkfifo. */
function makePipe(home: Home): { reader: number; writer: number } | undefined {
  const path = home.path(`pipe-${newId()}`);
  if (spawnSync('mkfifo', ['-m', '600', path], { env, stdio: 'ignore' }).status !== 0) return undefined;
  const reader = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writer = openSync(path, constants.O_WRONLY);
  removeFile(path);
  return { reader, writer };
}

// cat sleeps only on an empty pipe. A process in the background may keep it from ending, and even from sleeping.
async function untilCopied(cat: ProcessId, file: string): Promise<void> {
  const enough = sizeOfFile(file) + MOST_BYTES_UNDER_WAY;
  while (isAwake(cat) && sizeOfFile(file) < enough) await sleep(1);
}
