import type { Command } from 'commander';
import * as commander from 'commander';
import { formatDuration } from '../../common/format-duration.ts';
import { maskPasswords } from '../../common/mask.ts';
import { type Home, idleTime } from '../../home/home.ts';
import { runningManager, startingManager } from '../../home/presence.ts';
import { joinQueue, leaveQueue, listHosts } from '../../queue/hosts/membership.ts';
import type { HostOptions } from '../../queue/hosts/settings.ts';
import { CommandFailure } from '../errors.ts';
import { addExamples } from '../help.ts';
import { manageInForeground, startManager, stopManager } from '../manager/control.ts';
import { renderHosts } from '../manager/hosts.ts';
import { prepareService } from '../manager/service.ts';
import { UNIT_FORMATS } from '../manager/units.ts';
import { note, print, printJson } from '../output/print.ts';
import { renderFields } from '../output/table.ts';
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
    .option('--host <name>', 'on a MongoDB queue: this host’s name (TASKFORK_HOST)')
    .option('--root <folder>', 'on a MongoDB queue: where the project’s code is here (TASKFORK_ROOT)')
    .option('--groups <a,b>', 'on a MongoDB queue: the only groups to serve (TASKFORK_GROUPS)')
    .action(start);
  command.command('stop').description('Stop it; running tasks go on').action(stop);
  command
    .command('status')
    .description('Show whether it runs, and a MongoDB queue’s hosts; this starts nothing')
    .action(status);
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

async function start(flags: HostOptions & { foreground?: boolean }, command: Command): Promise<void> {
  const home = homeOf(command);
  await joinQueue(home, flags);
  if (flags.foreground)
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
  const hasLeft = await leaveQueue(homeOf(command));
  if (wantsJson(command)) return printJson({ stopped: pids.length > 0 });
  note(
    pids.length > 0
      ? 'Stopped the manager. Running tasks go on, and any command that finds unfinished work starts another.'
      : 'No manager is running.',
  );
  if (hasLeft) note('This host has left the queue. "taskfork manager start" joins it again.');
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

async function status(_flags: object, command: Command): Promise<void> {
  const home = homeOf(command);
  const state = stateOf(home);
  const Manager = state.running ? { text: `running, with pid ${state.pid}`, color: 'green' as const } : 'not running';
  if (wantsJson(command)) return printJson({ ...state, hosts: await listHosts(home) });
  print(renderFields({ Manager, Home: state.home, Queue: state.queue, Log: state.log }).join('\n'));
  const hosts = await listHosts(home);
  if (hosts) print(['', ...renderHosts(hosts)].join('\n'));
}

function unit({ format }: { format: keyof typeof UNIT_FORMATS }, command: Command): void {
  const { render, howToInstall } = UNIT_FORMATS[format];
  const text = render(prepareService(homeOf(command)));
  if (wantsJson(command)) printJson({ format, unit: `${text}\n` });
  else print(text);
  note(`\n${howToInstall}`);
}
