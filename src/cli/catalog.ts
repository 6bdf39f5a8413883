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
  run: { summary: 'Start a task now, in the background', load: () => import('./commands/run.ts') },
  add: { summary: 'Queue a task, or a file of them', load: () => import('./commands/add.ts') },
  list: { summary: 'Show the newest tasks', load: () => import('./commands/list.ts') },
  status: {
    summary: 'Show a task with its attempts and the end of its log',
    load: () => import('./commands/status.ts'),
  },
  logs: { summary: 'Print or follow the log of a task', load: () => import('./commands/logs.ts') },
  get: { summary: 'Print the values of a task as JSON', load: () => import('./commands/get.ts') },
  wait: { summary: 'Wait for tasks to end, with progress bars', load: () => import('./commands/wait.ts') },
  cancel: { summary: 'Cancel waiting or running tasks', load: () => import('./commands/cancel.ts') },
  retry: { summary: 'Queue failed or cancelled tasks again', load: () => import('./commands/retry.ts') },
  concurrency: { summary: 'Set how many queued tasks run at a time', load: () => import('./commands/concurrency.ts') },
  pause: { summary: 'Stop starting queued tasks', load: () => import('./commands/pause.ts') },
  resume: { summary: 'Start queued tasks again', load: () => import('./commands/resume.ts') },
  metrics: { summary: 'Show the counts of the queue and its groups', load: () => import('./commands/metrics.ts') },
  clean: { summary: 'Remove finished tasks and their logs', load: () => import('./commands/clean.ts') },
  schedule: { summary: 'Run the recurring tasks of a taskfork.yaml', load: () => import('./commands/schedule.ts') },
  serve: {
    summary: 'Accept HTTP tasks, and serve the API and the dashboard',
    load: () => import('./commands/serve.ts'),
  },
  manager: {
    summary: 'Start, stop or install the process that starts queued tasks',
    load: () => import('./commands/manager.ts'),
  },
  completion: {
    summary: 'Print a completion script for bash, zsh or fish',
    load: () => import('./commands/completion.ts'),
  },
};

export async function loadCommand(command: Command): Promise<void> {
  (await COMMANDS[command.name()]?.load())?.define(command);
}
