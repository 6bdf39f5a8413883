/** An export of a module, which any process can load. */
export interface ExportRef {
  file: string;
  /** The name of the export, or of the exported class or function. */
  export: string;
  /** The file is the script that submitted the task, so importing it runs that script again. */
  isLauncher?: true;
}

export interface ModuleWork extends ExportRef {
  kind: 'module';
}

export interface FunctionWork {
  kind: 'function';
  /** An expression whose value is the function or class. */
  source: string;
  /** The submitting script. `import()` in the source resolves from here. */
  origin: string;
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
}

export type ScriptWork = ModuleWork | FunctionWork;

/** What a task runs, as it is stored. */
export type WorkRef = ScriptWork | CommandWork | ShellWork | HttpWork;

export function isScript(work: WorkRef): work is ScriptWork {
  return work.kind === 'module' || work.kind === 'function';
}

/** How to rebuild a handler: its class and its options as JSON. */
export interface HandlerRef {
  class: 'file' | 'json' | 'mongo' | ExportRef;
  options: string;
}
