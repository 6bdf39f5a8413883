import type { Command } from 'commander';
import * as commander from 'commander';
import { InvalidInputError } from '../../common/errors.ts';
import { checkOptions } from '../../task/options.ts';
import { addExamples } from '../help.ts';
import { note, print, printJson } from '../output/print.ts';
import { managerOf, wantsJson } from '../session.ts';
import { defineTaskFlags, optionsOf, type TaskFlags, workOf } from '../submission/flags.ts';
import { submitOne } from '../submission/submit.ts';
import { readRecords } from '../tasks/selection.ts';

export function define(command: Command): void {
  const from = new commander.Option('--from <file>', 'add a task for each JSON line, all or none; - is stdin');
  defineTaskFlags(command)
    .description('Queue a task, to start when a slot is free, and print its id.')
    .addOption(from.conflicts('follow'))
    .action((operands: string[], { from, ...flags }: TaskFlags & { from?: string }) =>
      from === undefined ? submitOne('enqueue', operands, flags, command) : addFrom(from, operands, flags, command),
    );
  addExamples(command, {
    'taskfork add --group videos --attempts 3 -- ffmpeg -i a.mov a.mp4': 'a command, with retries',
    'taskfork add --at 02:00 --after export ./jobs/mail.ts#send': 'tonight, if the task named export completes',
    'taskfork add --group videos --from tasks.jsonl': 'lines such as {"command": ["gzip", "a.log"], "priority": 20}',
  });
}

async function addFrom(file: string, operands: string[], flags: TaskFlags, command: Command): Promise<void> {
  const { client, submitter } = managerOf(command);
  const options = await optionsOf(client, flags);
  // Or a bad flag would be blamed on the first line.
  checkOptions(options);
  const { readTaskFile } = await import('../submission/lines.ts');
  const { drafts, blame } = await readTaskFile(file, {
    work: workOf(operands, flags, command),
    params: flags.params?.value,
    options,
  });

  const ids = await (drafts.length === 0 ? Promise.resolve([]) : submitter.enqueue(drafts, { isList: true })).catch(
    (error) => {
      if (!(error instanceof InvalidInputError)) throw error;
      if (error.index !== undefined) throw blame(error.index, error.cause);
      throw drafts.length === 1 ? blame(0, error) : error;
    },
  );
  if (wantsJson(command)) printJson(await readRecords(client, ids));
  else if (ids.length > 0) print(ids.join('\n'));
  else note('There are no lines, so nothing was added.');
}
