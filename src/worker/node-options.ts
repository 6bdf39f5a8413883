// A worker that runs no user code starts without NODE_OPTIONS, whose preloads could break it. Its commands still get it.
const SET_ASIDE = 'TASKFORK_NODE_OPTIONS';

export function withNodeOptionsSetAside({ NODE_OPTIONS, ...rest }: Record<string, string>): Record<string, string> {
  return NODE_OPTIONS === undefined ? rest : { ...rest, [SET_ASIDE]: NODE_OPTIONS };
}

export function restoreNodeOptions(): void {
  if (process.env[SET_ASIDE] === undefined) return;
  process.env.NODE_OPTIONS = process.env[SET_ASIDE];
  delete process.env[SET_ASIDE];
}
