import type { Command } from 'commander';
import { addExamples } from '../help.ts';
import { defineTaskFlags } from '../submission/flags.ts';
import { submitOne } from '../submission/submit.ts';

export function define(command: Command): void {
  defineTaskFlags(command)
    .description('Start a task now, in a process of its own that outlives this terminal, and print its id.')
    .action((operands, flags) => submitOne('run', operands, flags, command));
  addExamples(command, {
    'taskfork run --name backup -- rsync -a photos/ /mnt/backup/': 'a command, with its arguments as they are',
    "taskfork run -f --shell 'make && make test'": 'a shell line, and follow its log',
    'taskfork run ./jobs/report.ts --params \'{"pages": 40}\'': 'the default export of a module',
  });
}
