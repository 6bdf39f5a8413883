// The kills and the cancels. A kill reaches only a submitter that the run started, or a process with one of its homes.
import { existsSync, readdirSync, watch } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { kill } from '../support/processes.js';
import { testify } from './evidence.js';

const LONGEST_PAUSE_BETWEEN_KILLS_MS = 400;
const LONGEST_PAUSE_BETWEEN_CANCELS_MS = 400;

/** Most tasks are spared, because a cancel would also end one that is stuck, and hide that. */
const mayBeCancelled = ({ name }) => /[05]$/.test(name);

const isRunning = (child) => child.exitCode === null && child.signalCode === null;

/** Whether a worker is committing to a journal, as it does in a long run of empty tasks. */
function hasOpenStreak(host) {
  const journals = host.path('home/journals');
  return existsSync(journals) && readdirSync(journals).length > 0;
}

export class Havoc {
  /** Each `{ pid, role, inStreak }`. */
  kills = [];
  /** The children that are submitting now. */
  submitters = new Set();
  #hosts;
  #folder;

  constructor(hosts, folder) {
    this.#hosts = hosts;
    this.#folder = folder;
  }

  /** `quota` gives how many kills there should have been by now. */
  async killUntil(signal, random, quota) {
    const summonses = watch(`${this.#folder}/summons`, (event, pid) => {
      if (event === 'rename') this.#kill(this.#daemons(this.#hosts).filter((daemon) => daemon.pid === Number(pid)));
    });
    while (!signal.aborted) {
      await sleep(random.between(0, LONGEST_PAUSE_BETWEEN_KILLS_MS));
      if (this.kills.length >= quota()) continue;
      const role = random.weighted({ worker: 28, manager: 11, submitter: 10, everything: 1 });
      const submitters = [...this.submitters].filter(isRunning).map(({ pid }) => ({ pid, role: 'submitter' }));
      const living = [...this.#daemons([random.pick(this.#hosts)]), ...submitters];
      const victim = random.pick(living.filter((candidate) => candidate.role === role));
      this.#kill(role === 'everything' ? living : victim ? [victim] : []);
    }
    summonses.close();
  }

  async cancelUntil(signal, random) {
    while (!signal.aborted) {
      await sleep(random.between(0, LONGEST_PAUSE_BETWEEN_CANCELS_MS));
      const { manager } = random.pick(this.#hosts);
      const status = random.weighted({ processing: 6, pending: 3, retrying: 1 });
      const task = random.pick((await manager.listTasks({ status, limit: 20 })).filter(mayBeCancelled));
      if (!task) continue;
      testify(this.#folder, task.name, '-', 'cancelling');
      const isCancelled = await manager.cancelTask(task.id, { grace: random.pick([0, 200]) });
      if (isCancelled) testify(this.#folder, task.name, '-', 'cancelled');
    }
  }

  #daemons(hosts) {
    return hosts
      .flatMap((host) => host.processes('taskfork:'))
      .map(({ pid, command }) => ({ pid, role: command.startsWith('taskfork:manager') ? 'manager' : 'worker' }));
  }

  #kill(victims) {
    for (const { pid } of victims) kill(pid);
    const inStreak = this.#hosts.some(hasOpenStreak);
    this.kills.push(...victims.map((victim) => ({ ...victim, inStreak })));
  }
}
