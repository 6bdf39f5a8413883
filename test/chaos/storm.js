// Submits, kills and cancels until there have been enough tasks and kills, and then lets the queue run dry.
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Havoc } from './havoc.js';
import { Planner } from './plan.js';
import { Random } from './random.js';

const SUBMITTER = fileURLToPath(new URL('submitter.js', import.meta.url));
const SUBMITTERS = 3;
const UNITS_FOR_A_SUBMITTER = 20;
const SLOTS = 6;
const LEAST_KILLS_A_TASK = 0.04;
/** No submitter starts while more tasks are unfinished, so that submissions go on for the whole run. */
const BACKLOG = 300;
const STALLED_MS = 60_000;
/** For each host, because each is asked. */
const LOOK_MS = 100;
const PROGRESS_MS = 10_000;

export class Storm {
  /** What went wrong with the calls themselves. */
  errors = [];
  #hosts;
  #settings;
  #planner;
  #havoc;
  #calm = new AbortController();
  #unsent = [];
  #stored = 0;
  #unfinished = 0;

  /** `settings` has the run's flags, the `handlers` to use, and what a submitter needs to know. */
  constructor(hosts, settings) {
    this.#hosts = hosts;
    this.#settings = settings;
    this.#planner = new Planner(this.#random('plan'), { handlers: settings.handlers, total: settings.tasks });
    this.#havoc = new Havoc(hosts, settings.folder);
  }

  get units() {
    return this.#planner.units;
  }

  get kills() {
    return this.#havoc.kills;
  }

  async run() {
    for (const { manager } of this.#hosts) await manager.setConcurrency(Math.ceil(SLOTS / this.#hosts.length));
    const { signal } = this.#calm;
    const report = (error) => this.errors.push(error.stack);
    const havoc = Promise.all([
      this.#havoc.killUntil(signal, this.#random('kills'), () => this.#killQuota()).catch(report),
      this.#havoc.cancelUntil(signal, this.#random('cancels')).catch(report),
    ]);
    const progress = setInterval(() => console.error(this.#describeProgress()), PROGRESS_MS);
    await this.#feed().catch(report);
    clearInterval(progress);
    this.#calm.abort();
    const hung = () => this.errors.push(`A cancel had not returned after ${STALLED_MS} ms.`);
    await Promise.race([havoc, sleep(STALLED_MS, undefined, { ref: false }).then(hung)]);
  }

  async #feed() {
    const { submitters } = this.#havoc;
    let [finished, movedAt] = [0, Date.now()];
    for (let started = 0; Date.now() - movedAt < STALLED_MS; await sleep(LOOK_MS * this.#hosts.length)) {
      const wasSubmitting = submitters.size > 0;
      await this.#look();
      const isEnough = this.#stored >= this.#settings.tasks && this.kills.length >= this.#settings.kills;
      if (isEnough && !wasSubmitting && this.#unfinished === 0) return;
      // Tasks that are added only for the sake of more kills wait until the others have ended.
      const hasRoom = this.#unfinished < (this.#stored < this.#settings.tasks ? BACKLOG : 1);
      if (!isEnough && hasRoom && submitters.size < SUBMITTERS) {
        this.#startSubmitter(this.#hosts[started++ % this.#hosts.length]);
      }
      if (this.#finished > finished) [finished, movedAt] = [this.#finished, Date.now()];
    }
    throw new Error(`No task has ended for ${STALLED_MS} ms.`);
  }

  /** Like any call, this also replaces each host's manager if it has been killed. */
  async #look() {
    const [{ totalTasks, current }] = await Promise.all(this.#hosts.map(({ manager }) => manager.getMetrics()));
    this.#stored = totalTasks;
    this.#unfinished = current.pending + current.processing + current.retrying;
  }

  #startSubmitter(host) {
    const units = this.#unsent.splice(0, UNITS_FOR_A_SUBMITTER);
    while (units.length < UNITS_FOR_A_SUBMITTER) units.push(this.#planner.nextUnit());
    const child = host.start(process.execPath, [SUBMITTER], { input: JSON.stringify({ ...this.#settings, units }) });
    this.#havoc.submitters.add(child);
    child.done.then(({ code, stdout: dots, stderr }) => {
      if (code) this.errors.push(`A submitter exited with ${code}: ${stderr}`);
      // The unit that a killed submitter was at may have been stored, so only the later ones are sent again.
      this.#unsent.push(...units.slice(dots.length));
      this.#havoc.submitters.delete(child);
    });
  }

  get #finished() {
    return this.#stored - this.#unfinished;
  }

  // Kills keep step with the tasks that end. They then neither starve a slow machine nor shake loose what is stuck.
  #killQuota() {
    return Math.max(this.#settings.kills / this.#settings.tasks, LEAST_KILLS_A_TASK) * this.#finished;
  }

  #describeProgress() {
    return `${this.#stored} tasks stored, ${this.#unfinished} unfinished, ${this.kills.length} kills`;
  }

  #random(purpose) {
    return new Random(this.#settings.seed, purpose);
  }
}
