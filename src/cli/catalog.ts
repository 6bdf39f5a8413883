import type { Command } from 'commander';

interface Entry {
  summary: string;
  /** Its module, whose `define` gives it its arguments, options and action. Only the command that runs is loaded. */
  load(): Promise<{ define(command: Command): void }>;
}

/** Every command, in the order of the help. */
export const COMMANDS: Record<string, Entry> = {
  list: { summary: 'Show the newest tasks', load: () => import('./commands/list.ts') },
};
