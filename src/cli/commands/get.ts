import type { Command } from 'commander';
import { CommandFailure } from '../errors.ts';
import { addExamples } from '../help.ts';
import { printJson } from '../output/print.ts';
import { managerOf } from '../session.ts';
import { resolveId } from '../tasks/resolve.ts';

export function define(command: Command): void {
  command
    .argument('<id>', 'an id, the start of one, or a name')
    .argument('[key]', 'one value (default: all)')
    .action(get);
  addExamples(command, {
    'taskfork get report': 'all the values of the newest task named report',
    'taskfork get report result': 'what it returned',
  });
}

async function get(reference: string, key: string | undefined, _flags: object, command: Command): Promise<void> {
  const manager = managerOf(command);
  const id = await resolveId(manager.client, reference);
  const value = await (await manager.attach(id)).get(key);
  if (value === undefined && key !== undefined) {
    throw new CommandFailure(`Task ${id} has no value "${key}". "taskfork get ${id}" shows those that it has.`);
  }
  printJson(value ?? (key === undefined ? {} : null));
}
