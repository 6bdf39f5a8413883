import type { Command } from 'commander';
import * as commander from 'commander';
import { addExamples } from '../help.ts';
import { wholeNumber } from '../input/values.ts';
import { offsetOfLastLines } from '../log/last-lines.ts';
import { showLog, showLogToEnd } from '../log/show.ts';
import { managerOf, wantsJson } from '../session.ts';
import { resolveId } from '../tasks/resolve.ts';

interface Flags {
  follow?: boolean;
  lines?: number;
  offset?: number;
}

export function define(command: Command): void {
  command
    .argument('<id>', 'an id, the start of one, or a name')
    .option('-f, --follow', 'go on until the task ends, and exit 1 unless it completed')
    .option('-n, --lines <n>', 'start this many lines from the end', wholeNumber('-n'))
    .addOption(
      new commander.Option('--offset <bytes>', 'start at this byte')
        .argParser(wholeNumber('--offset'))
        .conflicts('lines'),
    )
    .action(logs);
  addExamples(command, {
    'taskfork logs -f -n 20 backup': 'follow the newest task named backup, from its last 20 lines',
    'taskfork logs k3f9 > output.bin': 'save all that a task printed',
  });
}

async function logs(reference: string, { follow, lines, offset = 0 }: Flags, command: Command): Promise<void> {
  const manager = managerOf(command);
  const handler = await manager.attach(await resolveId(manager.client, reference));
  const options = {
    offset: lines === undefined ? offset : await offsetOfLastLines(handler, lines),
    asJson: wantsJson(command),
  };
  await (follow ? showLogToEnd(manager.client, handler, options) : showLog(handler, options));
}
