import type { Awaitable, Untyped } from '../common/types.ts';
import type { TaskHandler } from '../handler/handler.ts';
import type { CommandWork, HttpWork, ShellWork } from './reference.ts';

export type WorkFunction<Params = Untyped, Result = Untyped> = ((
  handler: TaskHandler,
  params: Params,
) => Awaitable<Result>) & {
  /** `import.meta.url` of the module that exports it. Without this it travels as source text. */
  module?: string;
};

export interface WorkInstance<Params = Untyped, Result = Untyped> {
  handle(params: Params, handler: TaskHandler): Awaitable<Result>;
  /** Acts as the `retry.attempts` option. */
  getMaximumAttempts?(): Awaitable<number | null | undefined>;
  /** Acts as the `lock` option. */
  getLockIdentifier?(params: Params): Awaitable<string | null | undefined>;
}

/** TypeScript compares a method's parameters both ways, and would take `{}` or `undefined` for any params. */
type Accepts<Params> = { handle: (params: Params, handler: never) => unknown };

export type WorkClass<Params = Untyped, Result = Untyped> = (new () => WorkInstance<Params, Result> &
  Accepts<Params>) & {
  /** `import.meta.url` of the module that exports it. Without this it travels as source text. */
  module?: string;
};

export interface HttpRequest {
  url: string | URL;
  /** POST unless given. */
  method?: string;
  headers?: Record<string, string>;
  /** Sent as a JSON body. */
  data?: unknown;
}

/** The result of an HTTP task that got an answer, whether or not that was a success. */
export interface HttpResult {
  status: number;
  /** Its first 64 KiB. */
  body: string;
}

/** What `Task.command`, `Task.shell` and `Task.http` return. */
export type ExternalWork = CommandWork | ShellWork | (HttpWork & { data?: unknown });

/** What a task can run. A string or URL is a module, with an optional `#export`. */
export type Work<Params = Untyped, Result = Untyped> =
  string | URL | WorkFunction<Params, Result> | WorkClass<Params, Result> | ExternalWork;

/** The arguments after the work. Without params it gets `{}`, so they are optional only where that will do. */
export type ParamsAnd<Params, Rest extends unknown[]> =
  Record<never, never> extends Params ? [params?: Params, ...Rest] : [params: Params, ...Rest];
