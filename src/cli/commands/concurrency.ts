import type { Command } from 'commander';
import { addExamples } from '../help.ts';
import { wholeNumber } from '../input/values.ts';
import { plural } from '../output/format.ts';
import { print, printJson } from '../output/print.ts';
import { managerOf, wantsJson } from '../session.ts';
import { reportSettings, settingsOf } from '../tasks/queue-settings.ts';

export function define(command: Command): void {
  command
    .argument('[n]', 'how many, or "default"; without it, the present number is printed')
    .option('--group <group>', "give this group slots of its own, beside the queue's")
    .action(concurrency);
  addExamples(command, {
    'taskfork concurrency 8': 'run up to eight queued tasks at a time',
    'taskfork concurrency 1 --group deploys': 'run the tasks of a group one by one',
  });
}

async function concurrency(slots: string | undefined, { group }: { group?: string }, command: Command): Promise<void> {
  const manager = managerOf(command);
  if (slots === undefined) {
    const settings = await settingsOf(manager, group);
    return wantsJson(command) ? printJson(settings) : print(String(settings.concurrency ?? 'default'));
  }
  await manager.setConcurrency(slots === 'default' ? null : wholeNumber('The concurrency', 1)(slots), group);
  await reportSettings(command, group, ({ concurrency }) =>
    concurrency === null ? "shares the queue's slots." : `runs up to ${plural(concurrency, 'task')} at a time.`,
  );
}
