/** An export of a module, which any process can load. */
export interface ExportRef {
  file: string;
  /** The name of the export, or of the exported class or function. */
  export: string;
  /** The file is the script that submitted the task, so importing it runs that script again. */
  isLauncher?: true;
  /** Only for a class or function that was submitted itself. `export` is then its own name. */
  fingerprint?: Fingerprint;
}

export interface Fingerprint {
  /** A hash of its source text. */
  source: number;
  /** Nothing with another source may stand for it. */
  isExact?: true;
  /** The ctime of the file, if that holds the text as it is. Some builds give every version the same mtime. */
  modifiedAt?: number;
}

interface ModuleWork extends ExportRef {
  kind: 'module';
}

export interface FunctionWork {
  kind: 'function';
  /** An expression whose value is the function or class. */
  source: string;
  /** The submitting script. `import()` in the source resolves from here. */
  origin: string;
  /** It was written outside strict mode, and runs so. */
  isSloppy?: true;
}

export interface CommandWork {
  kind: 'command';
  argv: string[];
}

export interface ShellWork {
  kind: 'shell';
  line: string;
}

/** The request's body is the task's params. */
export interface HttpWork {
  kind: 'http';
  url: string;
  method: string;
  headers: Record<string, string>;
  served?: Served;
}

/** What a request that came through `serve` carries, so that its worker does not need the server. */
interface Served {
  /** Absent for the home's own. */
  errorLog?: string;
  /** When it was first due, or 0 for at once. */
  startAt?: number;
  /** Makes it a failure callback: the options of the task that it reports on. */
  failedOptions?: TaskqOptions;
}

/** As TaskQ spells them, with times in seconds. */
export interface TaskqOptions {
  Method: string;
  repeat: number;
  Every: number;
  StartAt: number;
  timeout: number;
  retry: number;
  retry_delay: number;
  failure_callback: string;
}

export type ScriptWork = ModuleWork | FunctionWork;

/** What a task runs, as it is stored. */
export type WorkRef = ScriptWork | CommandWork | ShellWork | HttpWork;

export function isScript(work: WorkRef): work is ScriptWork {
  return work.kind === 'module' || work.kind === 'function';
}

export function isCommand(work: WorkRef): work is CommandWork | ShellWork {
  return work.kind === 'command' || work.kind === 'shell';
}

/** How to rebuild a handler: its class and its options as JSON. */
export interface HandlerRef {
  class: 'file' | 'json' | 'mongo' | ExportRef;
  options: string;
}
