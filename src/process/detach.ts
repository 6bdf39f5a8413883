import type { ChildProcess } from 'node:child_process';
import { closeSync, existsSync } from 'node:fs';
import { messageOf, StorageError } from '../common/errors.ts';
import { openPrivateFile } from '../common/files.ts';
import { builtFile, requireLazily } from '../common/require.ts';
import { withUmask } from '../common/umask.ts';
import { coverInherited } from './descriptors.ts';
import { DAEMON_PREFIX } from './marker.ts';

interface DetachOptions {
  env: Record<string, string>;
  /** Where its own output goes. */
  log: string;
  args?: string[];
  node?: string;
  /** The entry's file in another copy of taskfork. */
  script?: string;
  nodeFlags?: string[];
  cwd?: string;
  umask?: number;
  stdin?: 'pipe' | 'ignore';
}

/**
 * Starts one of taskfork's entry points in a session of its own, so that it outlives this process and its terminal.
 * If it can't be started, the child has no pid.
 */
export function detach(entry: 'manager' | 'worker' | 'scribe', options: DetachOptions): ChildProcess {
  const { env, log, args = [], node, nodeFlags = [], cwd, umask, stdin = 'ignore' } = options;
  const script = options.script ?? builtFile(`${entry}.cjs`);
  const { spawn } = requireLazily('node:child_process') as typeof import('node:child_process');
  // An upgrade of Node may have removed the one that a schedule or a waiting task was submitted with.
  const program = node !== undefined && existsSync(node) ? node : process.execPath;
  const output = openLog(log);
  try {
    const child = withUmask(umask, () =>
      spawn(program, [...nodeFlags, script, ...args], {
        argv0: DAEMON_PREFIX + entry,
        cwd: cwd !== undefined && existsSync(`${cwd}/.`) ? cwd : '/',
        env,
        detached: true,
        stdio: [stdin, output, output, ...coverInherited()],
      }),
    );
    child.on('error', ignore).stdin?.on('error', ignore);
    child.unref();
    return child;
  } finally {
    closeSync(output);
  }
}

function openLog(file: string): number {
  try {
    return openPrivateFile(file, 'a');
  } catch (cause) {
    const remedy = 'Check that its folder is writable and its disk has room, or set TASKFORK_HOME.';
    throw new StorageError(`The log ${file} can't be opened: ${messageOf(cause)}. ${remedy}`, { cause });
  }
}

function ignore(): void {}
