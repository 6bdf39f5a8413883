import { realpathSync } from 'node:fs';
import type { Command } from 'commander';
import { appendToFile, replaceFile } from '../../common/files.ts';
import { maskPasswords } from '../../common/mask.ts';
import { type Home, idleTime } from '../../home/home.ts';
import { runningManager, startingManager } from '../../home/presence.ts';
import { commander } from '../commander.ts';
import { CommandFailure } from '../errors.ts';
import { addExamples } from '../help.ts';
import { manageInForeground, startManager, stopManager } from '../manager/control.ts';
import { UNIT_FORMATS } from '../manager/units.ts';
import { formatDuration } from '../output/format.ts';
import { note, print, printJson } from '../output/print.ts';
import { renderFields } from '../output/table.ts';
import { escapeText } from '../output/text.ts';
import { homeOf, managerOf, wantsJson } from '../session.ts';

export function define(command: Command): void {
  const format = new commander.Option('--format <format>', 'for this service manager')
    .choices(Object.keys(UNIT_FORMATS))
    .default(process.platform === 'darwin' ? 'launchd' : 'systemd');
  command.description(
    'The manager starts queued tasks. It comes up by itself when there is work, and leaves when idle.',
  );
  command
    .command('start')
    .description('Start it now')
    .option('--foreground', 'run here, and never idle out')
    .action(start);
  command.command('stop').description('Stop it; running tasks go on').action(stop);
  command.command('status').description('Show whether it runs; this starts nothing').action(status);
  command
    .command('unit')
    .description('Print a service that brings it back after a reboot')
    .addOption(format)
    .action(unit);
  addExamples(command, {
    'taskfork manager unit > ~/.config/systemd/user/taskfork.service':
      'have delayed and scheduled tasks start after a reboot',
  });
}

async function start({ foreground }: { foreground?: boolean }, command: Command): Promise<void> {
  const home = homeOf(command);
  if (foreground)
    return manageInForeground(home, () =>
      note(`The manager is running, with pid ${process.pid}. Ctrl-C stops it, and not the tasks.`),
    );

  // A queue that can't be opened is reported here, where someone sees it.
  await managerOf(command).getMetrics();
  const manager = await startManager(home);
  if (!manager && idleTime() >= 1000) throw new CommandFailure(`The manager ended at once. See ${home.ownLog}.`);
  if (wantsJson(command)) return printJson(stateOf(home));
  note(
    manager
      ? `The manager is running, with pid ${manager.pid}.`
      : `The manager had no work for ${formatDuration(idleTime())}, and has left.`,
  );
}

async function stop(_flags: object, command: Command): Promise<void> {
  const pids = await stopManager(homeOf(command));
  if (wantsJson(command)) return printJson({ stopped: pids.length > 0 });
  note(
    pids.length > 0
      ? 'Stopped the manager. Running tasks go on, and any command that finds unfinished work starts another.'
      : 'No manager is running.',
  );
}

function stateOf(home: Home): { running: boolean; pid: number | null; home: string; queue: string; log: string } {
  const pid = (runningManager(home) ?? startingManager(home))?.pid ?? null;
  return {
    running: pid !== null,
    pid,
    home: home.dir,
    queue: maskPasswords(home.queueUrl ?? home.queueFile),
    log: home.ownLog,
  };
}

function status(_flags: object, command: Command): void {
  const state = stateOf(homeOf(command));
  const Manager = state.running ? { text: `running, with pid ${state.pid}`, color: 'green' as const } : 'not running';
  if (wantsJson(command)) printJson(state);
  else print(renderFields({ Manager, Home: state.home, Queue: state.queue, Log: state.log }).join('\n'));
}

function unit({ format }: { format: keyof typeof UNIT_FORMATS }, command: Command): void {
  const home = homeOf(command);
  const { render, howToInstall } = UNIT_FORMATS[format];
  home.create();
  // launchd would make it readable by all.
  appendToFile(home.ownLog, '');
  const nodeFlags = home.queueUrl ? [`--env-file=${saveQueueUrl(home, home.queueUrl)}`] : [];
  const argv = [
    process.execPath,
    ...nodeFlags,
    realpathSync(process.argv[1] as string),
    'manager',
    'start',
    '--foreground',
  ];
  const text = render({ argv, variables: { TASKFORK_HOME: home.dir, PATH: process.env.PATH ?? '' }, log: home.ownLog });
  if (wantsJson(command)) printJson({ format, unit: `${text}\n` });
  else print(text);
  note(`\n${howToInstall}`);
}

/** Anyone can read a unit and a command line, and the URL may hold a password. */
function saveQueueUrl(home: Home, url: string): string {
  const file = home.path('manager.env');
  replaceFile(file, `TASKFORK_QUEUE="${url.replace(/["\\\n]/g, encodeURIComponent)}"\n`, { sync: true });
  note(`The queue's URL is not in the unit. It has been saved in ${escapeText(file)}, which only you can read.`);
  return file;
}
