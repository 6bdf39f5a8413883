import type { WorkRef } from '../../work/reference.ts';
import type { Host } from '../contract.ts';
import type { TaskSpec } from '../task.ts';

type Move = (path: string) => string;

/** A task as this host runs it: with its own Node binary, and its own copy of the code. Never store the answer. */
export function localize<Task extends TaskSpec>(host: Host, task: Task): Task {
  const { context, handler, root: from } = task;
  const isMoved = host.root !== undefined && from !== undefined && from !== host.sourceRoot;
  if (!isMoved && context.host === host.id) return task;

  const move: Move = isMoved ? (path) => moved(path, from, host.root as string) : (path) => path;
  const node = context.host === host.id ? context.node : process.execPath;
  const handlerClass = handler?.class;
  return {
    ...task,
    root: host.sourceRoot,
    work: moveWork(task.work, move),
    context: { ...context, node, cwd: move(context.cwd), envFile: context.envFile && move(context.envFile) },
    handler:
      typeof handlerClass === 'object'
        ? { ...handler, class: { ...handlerClass, file: move(handlerClass.file) } }
        : handler,
  };
}

function moveWork(work: WorkRef, move: Move): WorkRef {
  if (work.kind === 'module') return { ...work, file: move(work.file) };
  return work.kind === 'function' ? { ...work, origin: move(work.origin) } : work;
}

function moved(path: string, from: string, to: string): string {
  const prefix = from.endsWith('/') ? from : `${from}/`;
  if (path === from) return to;
  return path.startsWith(prefix) ? `${to}/${path.slice(prefix.length)}` : path;
}
