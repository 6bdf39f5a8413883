import type { Command } from 'commander';

interface Entry {
  summary: string;
  /** Its module, whose `define` gives it its arguments, options and action. Only the command that runs is loaded. */
  load(): Promise<CommandModule>;
}

interface CommandModule {
  define(command: Command): void;
  /** For a command that takes other spellings of its options: rewrites the arguments before they are parsed. */
  respell?(args: string[], program: Command): string[];
}

/** Every command, in the order of the help. */
export const COMMANDS: Record<string, Entry> = {
  list: { summary: 'Show the newest tasks', load: () => import('./commands/list.ts') },
  schedule: { summary: 'Run the recurring tasks of a taskfork.yaml', load: () => import('./commands/schedule.ts') },
  serve: {
    summary: 'Accept HTTP tasks, and serve the API and the dashboard',
    load: () => import('./commands/serve.ts'),
  },
};
