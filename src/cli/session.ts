// What the global options select.
import type { Command } from 'commander';
import { Home, type HomeOptions } from '../home/home.ts';
import { TaskManager } from '../task/task-manager.ts';

let opened: TaskManager | undefined;

export function homeOptionsOf(command: Command): HomeOptions {
  const { home, queue } = command.optsWithGlobals<HomeOptions>();
  return { home, queue };
}

export function homeOf(command: Command): Home {
  return new Home(homeOptionsOf(command));
}

/** The queue that `--home` and `--queue` name. It is closed when the command's action has returned. */
export function managerOf(command: Command): TaskManager {
  opened ??= new TaskManager(homeOptionsOf(command));
  return opened;
}

export async function closeManager(): Promise<void> {
  // A queue that could not be opened has been reported by the call that needed it.
  await opened?.close().catch(() => undefined);
}

export function wantsJson(command: Command): boolean {
  return command.optsWithGlobals().json === true;
}
