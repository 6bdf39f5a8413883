import type { Command } from 'commander';
import * as commander from 'commander';
import { SCRIPTS, type Shell } from '../completion/scripts.ts';
import { addExamples } from '../help.ts';
import { print } from '../output/print.ts';

export function define(command: Command): void {
  command
    .description('Print a script that completes commands, options, task ids, names and groups.')
    .addArgument(new commander.Argument('<shell>', 'the shell').choices(Object.keys(SCRIPTS)))
    .action((shell: Shell) => print(SCRIPTS[shell]));
  addExamples(command, {
    'eval "$(taskfork completion bash)"': 'in ~/.bashrc',
    'eval "$(taskfork completion zsh)"': 'in ~/.zshrc, after compinit',
    'taskfork completion fish > ~/.config/fish/completions/taskfork.fish': 'once',
  });
}
