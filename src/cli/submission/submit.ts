import type { Command } from 'commander';
import { processBeganAt } from '../../common/clock.ts';
import { showLogToEnd } from '../log/show.ts';
import { formatTime } from '../output/format.ts';
import { note, print, printJson, printJsonLine } from '../output/print.ts';
import { managerOf, wantsJson } from '../session.ts';
import { missingWork, optionsOf, type TaskFlags, workOf } from './flags.ts';

/** Submits the one task that the command line describes, and prints its id. */
export async function submitOne(
  how: 'run' | 'enqueue',
  operands: string[],
  flags: TaskFlags,
  command: Command,
): Promise<void> {
  const manager = managerOf(command);
  const work = workOf(operands, flags, command) ?? missingWork();
  const id = await manager[how](work, flags.params?.value, await optionsOf(manager.client, flags));

  const asJson = wantsJson(command);
  if (asJson) await (flags.follow ? printJsonLine : printJson)(await manager.getTaskStatus(id));
  else print(id);
  if (flags.at !== undefined && flags.at < processBeganAt())
    note(`${formatTime(flags.at)} has passed, so the task is due now.`);
  if (flags.follow) await showLogToEnd(manager.client, await manager.attach(id), { offset: 0, asJson });
}
