import type { ErrorRecord } from '../common/error-record.ts';
import { InvalidInputError } from '../common/errors.ts';
import { expectOptions } from '../common/expect.ts';
import { encodeJson } from '../common/json.ts';
import type { AsJson, Untyped } from '../common/types.ts';
import { BINDING } from '../handler/binding.ts';
import type { Values } from '../handler/values.ts';
import { instantiate } from '../work/call.ts';
import { callingScript } from '../work/calling-script.ts';
import { describeWork } from '../work/describe.ts';
import { type Loaded, loadWork } from '../work/load.ts';
import { Verdict } from '../work/outcome.ts';
import { isScript } from '../work/reference.ts';
import type { ParamsAnd, Work } from '../work/types.ts';
import { MemoryHandler } from './memory-handler.ts';

export interface InlineOptions {
  /** For values that the work should find, or to watch it while it runs. */
  handler?: MemoryHandler;
  /** Becomes `handler.signal`, to test how the work takes a cancel. */
  signal?: AbortSignal;
}

export interface InlineRun<Result = Untyped> {
  status: 'completed' | 'failed';
  result: AsJson<Result> | null;
  error: ErrorRecord | null;
  /** The last that the work reported. */
  percent: number;
  /** What the work passed to `writeLog`. What it prints is not captured. */
  log: string;
  /** What the work stored, without the keys that the runner would add. */
  values: Values;
}

/** Runs one attempt of JavaScript work in this process, with no queue. Like `Task.wait`, it resolves if the work fails. */
export async function runInline<Params = Untyped, Result = Untyped>(
  work: Work<Params, Result>,
  ...[params, options = {}]: ParamsAnd<Params, [options?: InlineOptions]>
): Promise<InlineRun<Result>> {
  expectOptions(options, ['handler', 'signal']);
  const { handler = new MemoryHandler(), signal = new AbortController().signal } = options;
  const load = loaderOf(work);
  const storedParams = params === undefined ? {} : JSON.parse(encodeJson(params, 'params'));

  const verdict = new Verdict();
  handler[BINDING].attempt = { signal, complete: verdict.complete.bind(verdict), fail: verdict.fail.bind(verdict) };
  try {
    verdict.returned(await instantiate(await load()).handle(storedParams, handler));
  } catch (error) {
    verdict.fail(error);
  }

  const { result = 'null', error = null } = verdict.outcome;
  const { percent = 0, ...values } = await handler.get();
  const log = handler.readBytes(0, handler.logSize()).toString();
  return { status: error ? 'failed' : 'completed', result: JSON.parse(result), error, percent, log, values };
}

/** A function is called as it is, so that mocks, breakpoints and coverage reach it. */
function loaderOf(work: Work): () => Promise<Loaded> {
  if (typeof work === 'function') return async () => work as Loaded;
  const ref = describeWork(work, callingScript);
  if (isScript(ref)) return () => loadWork(ref);
  throw new InvalidInputError('runInline takes a function, a class or a module. Test other work with Task.run().');
}
