import { once } from 'node:events';
import type { Command } from 'commander';
import { clearerDuration, readDuration } from '../../common/durations.ts';
import { refuse } from '../../common/expect.ts';
import type { ServeOptions, Server } from '../../server/index.ts';
import { type Secrets, secretsOf } from '../../server/secrets.ts';
import { addExamples } from '../help.ts';
import { respellGoFlags } from '../input/go-flags.ts';
import { type Parser, wholeNumber } from '../input/values.ts';
import { note, print, printJson } from '../output/print.ts';
import { escapeText } from '../output/text.ts';
import { homeOf, homeOptionsOf, wantsJson } from '../session.ts';

export function define(command: Command): void {
  command
    .option('--listen <address>', 'host and port, where :8001 is every interface (default: 127.0.0.1:8001)')
    .option('--secret <text>', 'opens the TaskQ routes (default: $TASKFORK_SECRET, or one kept in the home)')
    .option('--admin-secret <text>', 'opens every route (default: $TASKFORK_ADMIN_SECRET, or one kept in the home)')
    .option('--print-secret', 'print the secrets and exit')
    .option('--retry <n>', 'attempts after the first (default: 3)', wholeNumber('--retry'))
    .option('--retry-delay <seconds>', 'the wait between attempts (default: 30)', seconds('--retry-delay'))
    .option('--timeout <seconds>', 'the limit on one attempt, or 0 for none (default: 20)', seconds('--timeout'))
    .option('--failure-callback <url>', 'gets a POST when a task has used up its attempts')
    .option('--error-log <file>', 'gets a line for each failed attempt (default: http-errors.log in the home)')
    .option('--clear', 'cancel the unfinished tasks of every channel first')
    .option('--tls-cert <file>', 'serve HTTPS with this PEM certificate')
    .option('--tls-key <file>', 'and this PEM key')
    .action(run);
  addExamples(command, {
    'taskfork serve': 'accept HTTP tasks, and show the dashboard, on this machine only',
    'taskfork serve --listen :8001 --tls-cert cert.pem --tls-key key.pem': 'on every interface, over HTTPS',
    'taskfork serve --print-secret': 'the secrets that clients need',
  });
}

/** TaskQ is a Go program, and its command lines work here too. */
export function respell(args: string[], program: Command): string[] {
  const command = program.createCommand();
  define(command);
  return respellGoFlags(args, [...command.options, ...program.options]);
}

function seconds(label: string): Parser<number> {
  return (text) =>
    readDuration(/^[\d.]+$/.test(text) ? `${text}s` : text) ??
    refuse(label, clearerDuration(text) ?? 'a number of seconds, or a duration with its unit (500ms, 5m)', text);
}

async function run(
  { printSecret, ...options }: ServeOptions & { printSecret?: true },
  command: Command,
): Promise<void> {
  if (printSecret) {
    const secrets = secretsOf(homeOf(command), options);
    return wantsJson(command) ? printJson(secrets) : print(describeSecrets(secrets));
  }
  // Before the URL is out, since whoever reads it may signal at once.
  const stopped = Promise.race([once(process, 'SIGTERM'), once(process, 'SIGINT')]);
  const { serve } = await import('../../server/index.ts');
  const server = await serve({ ...options, ...homeOptionsOf(command) });
  if (wantsJson(command)) printJson({ url: server.url });
  else print(server.url);
  note(process.stderr.isTTY ? describeAccess(server) : HOW_TO_GET_ACCESS);
  await stopped;
  await server.close();
}

const HOW_TO_GET_ACCESS = 'The server is listening. "taskfork serve --print-secret" shows its secrets.';

function describeAccess(server: Server): string {
  return `${describeSecrets(server)}\ndashboard     ${server.dashboardUrl}`;
}

function describeSecrets({ secret, adminSecret }: Secrets): string {
  return `secret        ${escapeText(secret)}\nadmin secret  ${escapeText(adminSecret)}`;
}
