import { Scheduler } from 'taskfork';
import { Home } from '../../src/home/home.ts';
import { listTasks } from '../../src/queue/listing.ts';
import { firstDueTime } from '../../src/queue/schedules.ts';
import { SqliteQueue } from '../../src/queue/sqlite/queue.ts';
import { conclude } from '../../src/queue/transitions/conclude.ts';
import { displace } from '../../src/queue/transitions/place.ts';
import { loadSchedules } from '../../src/schedule/file/load.ts';
import { planStarted } from '../../src/schedule/planning.ts';
import { pruneRuns } from '../../src/schedule/pruning.ts';
import { storeFile } from '../../src/schedule/storing.ts';
import { sandbox } from '../support/sandbox.js';

export const iso = (time) => new Date(time).toISOString().replace('.000', '');

/** A sandbox with a taskfork.yaml, and a `scheduler` for it. */
export async function project(t, yaml, options) {
  const box = await sandbox(t, options);
  box.scheduler = new Scheduler(box.write('taskfork.yaml', yaml), { manager: box.manager });
  return box;
}

/** A real queue on a clock that the test sets, with no manager and no workers. */
export async function simulation(t, startAt) {
  const box = await sandbox(t);
  const simulated = new Simulation(box, Date.parse(startAt));
  t.after(() => simulated.site.queue.close());
  return simulated;
}

class Simulation {
  constructor(box, now) {
    const home = new Home({ home: box.home });
    this.dir = box.dir;
    this.now = now;
    this.site = { home, queue: new SqliteQueue(home, { id: 'local', name: 'test', defaultSlots: 2 }, () => this.now) };
  }

  /** Starts a file with these tasks, or edits it. Each is a shell line. */
  async start(tasks, settings = {}) {
    const entries = Object.entries(tasks).map(([identifier, task]) => [identifier, { shell: 'true', ...task }]);
    const config = { timezone: 'UTC', ...settings, tasks: Object.fromEntries(entries) };
    const loaded = loadSchedules({ config, dir: this.dir });
    const owner = { host: 'local', node: process.execPath };
    await pruneRuns(this.site, await this.site.queue.write((tx) => storeFile(tx, loaded, { owner, start: true })));
  }

  async plan() {
    await pruneRuns(this.site, await this.site.queue.write(planStarted));
  }

  tasks(statuses) {
    return this.site.queue.read((tx) => listTasks(tx, { statuses, limit: 1000 }));
  }

  /** Ends the unfinished runs, and returns the times that they were due. */
  finish(status = 'completed') {
    return this.site.queue.write(function* (tx) {
      const tasks = yield* listTasks(tx, { statuses: ['pending'], limit: 1000 });
      for (const task of tasks) {
        yield* displace(tx, task);
        yield* conclude(tx, task, status);
      }
      return tasks.map(({ runAt }) => iso(runAt));
    });
  }

  /** Plays a manager whose runs take no time, until then. Returns the times that they were due. */
  async runUntil(end, status) {
    const times = [];
    for (;;) {
      const dueAt = await this.site.queue.read(firstDueTime);
      if (dueAt > Date.parse(end)) break;
      this.now = Math.max(this.now, dueAt);
      await this.plan();
      times.push(...(await this.finish(status)));
    }
    this.now = Date.parse(end);
    return times;
  }

  /** Jumps to a time, and returns the runs that follow at once. */
  wakeAt(time) {
    this.now = Date.parse(time);
    return this.runUntil(time);
  }
}
