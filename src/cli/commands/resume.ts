import type { Command } from 'commander';
import { addExamples } from '../help.ts';
import { plural } from '../output/format.ts';
import { note } from '../output/print.ts';
import { managerOf } from '../session.ts';
import { reportSettings } from '../tasks/queue-settings.ts';

export function define(command: Command): void {
  command.option('--group <group>', 'only this group').action(resume);
  addExamples(command, { 'taskfork resume': 'undo "taskfork pause"' });
}

async function resume({ group }: { group?: string }, command: Command): Promise<void> {
  const manager = managerOf(command);
  await manager.resume(group);
  await reportSettings(command, group, () => 'is no longer paused.');

  if ((await manager.getMetrics()).paused) note('The whole queue is still paused: "taskfork resume" undoes that.');
  const held = group === undefined ? (await manager.getGroups()).filter(({ paused }) => paused) : [];
  if (held.length > 0) note(`Still paused: ${plural(held.length, 'group')}, which "taskfork metrics" shows.`);
}
