import type { Command } from 'commander';
import { addExamples } from '../help.ts';
import { managerOf } from '../session.ts';
import { reportSettings } from '../tasks/queue-settings.ts';

export function define(command: Command): void {
  command.option('--group <group>', 'only this group').action(pause);
  addExamples(command, {
    'taskfork pause --group videos': 'hold back a group, until "taskfork resume --group videos"',
  });
}

async function pause({ group }: { group?: string }, command: Command): Promise<void> {
  await managerOf(command).pause(group);
  await reportSettings(command, group, () => 'is paused. Running tasks go on, and no more start.');
}
