import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { kill, processesWith } from './processes.js';

/**
 * Gives this program a temporary folder of its own, which every process that it starts inherits as TMPDIR.
 * When the program ends, also by Ctrl-C, those processes and the folder go with it.
 */
export function useScratchFolder(name) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), `taskfork-${name}-`)));
  process.env.TMPDIR = folder;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => process.exit(128 + constants.signals[signal]));
  }
  process.on('exit', () => {
    const find = () => processesWith(`TMPDIR=${folder}`);
    for (let found = find(); found.length > 0; found = find()) for (const { pid } of found) kill(pid);
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });
  return folder;
}
