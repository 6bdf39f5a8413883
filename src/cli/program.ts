import type { Command } from 'commander';
import * as commander from 'commander';
import { maskPasswords } from '../common/mask.ts';
import { requireLazily } from '../common/require.ts';
import { COMMANDS, loadCommand } from './catalog.ts';
import { addExamples } from './help.ts';
import { print } from './output/print.ts';
import { escapeLines } from './output/text.ts';

/** The program, with each command no more than a name until it is about to run. */
function createProgram(): Command {
  const program = new commander.Command('taskfork')
    .description('Run tasks in the background, in processes that outlive your terminal.')
    .option('--home <folder>', 'where the queue and the logs are (default: $TASKFORK_HOME)')
    .option('--queue <url>', 'a MongoDB queue in place of the local one (default: $TASKFORK_QUEUE)')
    .option('--json', 'print JSON')
    .option('-V, --version', 'print the version')
    .helpOption('-h, --help', 'show this help')
    .helpCommand(false)
    .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name() })
    .configureOutput({ outputError: (text, write) => write(escapeLines(maskPasswords(text))) })
    .exitOverride()
    .hook('preSubcommand', (_program, command) => loadCommand(command));
  for (const [name, { summary }] of Object.entries(COMMANDS))
    program.command(name).summary(summary).description(summary);
  return addExamples(program, {
    'taskfork run -- make release': 'start a command, and print its id',
    'taskfork logs -f make': 'follow its log',
    'taskfork add --attempts 3 ./jobs/report.ts': 'queue a module, with retries',
    'taskfork help add': 'all about one command',
  });
}

export async function runProgram(args: string[]): Promise<void> {
  const program = createProgram();
  // What the completion scripts call. The line that it is given is unfinished, so commander must not parse it.
  if (args[0] === '__complete') return (await import('./completion/answer.ts')).answerShell(program, args.slice(1));

  const { operands, unknown } = program.parseOptions(args);
  if (program.opts().version) return print(requireLazily('taskfork/package.json').version);

  const isBare = operands.length === 0 && !unknown.includes('--help') && !unknown.includes('-h');
  const completed = operands[0] === 'help' ? [...operands.slice(1), '--help'] : isBare ? ['list', ...args] : args;
  const respelled = (await COMMANDS[operands[0] ?? '']?.load())?.respell?.(completed, program);
  await program.parseAsync(respelled ?? completed, { from: 'user' });
}
