import { Driver, type DriverWork } from './driver.ts';
import type { DriverProps } from './driver-props.ts';
import type { TaskDefinition } from './run.ts';

/** The part of a driver that all runs share. Users reach it through a `Driver`. */
export class DriverDefinition {
  readonly task: TaskDefinition;
  readonly handle: Driver = new Driver(this);
  name: string;
  weight: number;
  backup: boolean;
  work: DriverWork | undefined;
  data: unknown;
  timeout: number | null = null;
  maxFails: { count: number; forMs: number } | null = null;
  #failuresInARow = 0;
  #lastFailedAt = 0;

  constructor(task: TaskDefinition, props: DriverProps) {
    this.task = task;
    this.name = props.name;
    this.weight = props.weight;
    this.backup = props.backup;
    this.work = props.work;
    this.data = props.data;
  }

  get isRemoved(): boolean {
    return !this.task.drivers.holds(this.name, this);
  }

  /** Whether `maxFails` keeps it out of the draw. Only a success clears the count, so a relapse rests it at once. */
  isRestingAt(now: number): boolean {
    if (!this.maxFails) return false;
    return this.#failuresInARow >= this.maxFails.count && now < this.#lastFailedAt + this.maxFails.forMs;
  }

  countFailure(now: number): void {
    this.#failuresInARow++;
    this.#lastFailedAt = now;
  }

  forgetFailures(): void {
    this.#failuresInARow = 0;
  }
}
