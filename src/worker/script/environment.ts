import { hasVariables, type Variables, variablesOf } from '../../process/variables.ts';

/**
 * Notices a change to the environment. Comparing costs almost as much as an empty task, so it starts only once someone
 * has taken `process.env`, and then goes on, as they may have kept it. A proxy would need none, but can't be cloned.
 */
export class Environment {
  readonly #env = process.env;
  /** Absent for as long as nobody has had the means to change them. */
  #expected: Variables | undefined;

  /** Call this before `syncBuiltinESMExports()`, which then gives away `process.env` if a preload has imported it. */
  watch(): void {
    Object.defineProperty(process, 'env', {
      get: this.#get,
      set: (env) => {
        this.#giveAway();
        process.env = env;
      },
    });
    const { loadEnvFile } = process;
    process.loadEnvFile = (path): void => {
      this.#giveAway();
      loadEnvFile(path);
    };
  }

  /** Makes a change that does not count as one. */
  set(variables: Record<string, string>): void {
    Object.assign(this.#env, variables);
    if (this.#expected) for (const name in variables) this.#expected.set(name, variables[name]);
  }

  get isIntact(): boolean {
    if (!this.#expected) return Object.getOwnPropertyDescriptor(process, 'env')?.get === this.#get;
    return process.env === this.#env && hasVariables(this.#env, this.#expected);
  }

  readonly #get = (): NodeJS.ProcessEnv => {
    // Node's module loader reads a variable for each import, so even empty work would count.
    const caller = String(new Error().stack).split('\n')[2];
    if (!caller?.includes('node:internal/modules/')) this.#giveAway();
    return this.#env;
  };

  #giveAway(): void {
    if (this.#expected) return;
    this.#expected = variablesOf(this.#env);
    Object.defineProperty(process, 'env', { value: this.#env, writable: true });
  }
}
