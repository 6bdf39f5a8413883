import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { InvalidInputError } from '../../common/errors.ts';
import type { ScheduledRun } from '../../schedule/overview.ts';
import { Scheduler } from '../../schedule/scheduler.ts';
import { CommandFailure } from '../errors.ts';
import { addExamples } from '../help.ts';
import { plural } from '../output/format.ts';
import { note, print, printJson } from '../output/print.ts';
import { renderDetails, renderRuns, renderSchedules } from '../output/schedules.ts';
import { escapeText } from '../output/text.ts';
import { managerOf, wantsJson } from '../session.ts';

const FILE_NAMES = ['taskfork.yaml', 'taskfork.yml', 'taskfork.json'];

export function define(command: Command): void {
  command.option('--config <file>', 'the schedule file (default: taskfork.yaml, .yml or .json)').helpCommand(false);
  command.command('run').description('Run what is due and wait for it, as from system cron').action(run);
  command.command('run-single <identifier>').description('Run one task now, and wait for it').action(runSingle);
  command.command('start').description('Have the manager run the file on time, and follow its edits').action(start);
  command.command('stop').description('Take the file back from the manager').action(stop);
  command.command('list').description('Show each task with its previous and next run').action(list);
  command.command('show <identifier>').description('Show one task with its next and kept runs').action(show);
  addExamples(command, {
    'taskfork schedule start': 'run ./taskfork.yaml from now on',
    'taskfork schedule run --config /srv/shop/taskfork.yaml': 'the line for a crontab, every minute',
    'taskfork schedule run-single nightly-report': 'try one task',
  });
}

function schedulerOf(command: Command): Scheduler {
  const { config = defaultFile() } = command.optsWithGlobals<{ config?: string }>();
  return new Scheduler(config, { manager: managerOf(command) });
}

function defaultFile(): string {
  const found = FILE_NAMES.filter((name) => existsSync(name));
  if (found.length > 1)
    throw new InvalidInputError(`This folder has ${found.join(' and ')}. Choose one with --config.`);
  return found[0] ?? 'taskfork.yaml';
}

async function run(_options: unknown, command: Command): Promise<void> {
  const report = await schedulerOf(command).run();
  for (const { identifier, reason } of report.skipped) {
    note(escapeText(`Skipped ${identifier} until the next pass: ${reason}.`));
  }
  // With nothing due it prints nothing, because system cron mails any output.
  if (wantsJson(command)) printJson(report);
  else if (report.runs.length > 0) print(renderRuns(report.runs).join('\n'));
  expectCompleted(report.runs);
}

async function runSingle(identifier: string, _options: unknown, command: Command): Promise<void> {
  const single = await schedulerOf(command).runSingle(identifier);
  if (wantsJson(command)) printJson(single);
  else print(renderRuns([single]).join('\n'));
  expectCompleted([single]);
}

function expectCompleted(runs: ScheduledRun[]): void {
  const others = runs.filter(({ status }) => status !== 'completed');
  const last = others.at(-1);
  if (last) throw new CommandFailure(`${plural(others.length, 'run')} did not complete. See: taskfork logs ${last.id}`);
}

async function start(options: unknown, command: Command): Promise<void> {
  await schedulerOf(command).start();
  await list(options, command);
  note('Started. To bring it back after a reboot, install the unit that `taskfork manager unit` prints.');
}

async function stop(_options: unknown, command: Command): Promise<void> {
  const stopped = await schedulerOf(command).stop();
  if (wantsJson(command)) printJson({ stopped });
  note(stopped ? 'Stopped. Runs that are under way go on.' : 'The schedule was not started.');
}

async function list(_options: unknown, command: Command): Promise<void> {
  const schedules = await schedulerOf(command).list();
  noteProblem(schedules[0]?.problem);
  if (wantsJson(command)) printJson(schedules);
  else if (schedules.length === 0) note('The schedule has no tasks.');
  else print(renderSchedules(schedules).join('\n'));
  if (schedules[0]?.started === false && !wantsJson(command)) {
    note('Not started: its tasks run only when `taskfork schedule run` is called.');
  }
}

async function show(identifier: string, _options: unknown, command: Command): Promise<void> {
  const details = await schedulerOf(command).show(identifier);
  noteProblem(details.problem);
  if (wantsJson(command)) printJson(details);
  else print(renderDetails(details).join('\n'));
}

function noteProblem(problem: string | null | undefined): void {
  if (problem) note(`The file is broken, so its last good version is running.\n${escapeText(problem)}`);
}
