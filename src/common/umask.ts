const GROUP_AND_OTHERS = 0o077;

let lastSeen = GROUP_AND_OTHERS;

/** Reading the umask means setting it. Node's own getter sets 0, which a file being made by another thread would get. */
export function currentUmask(): number {
  const umask = swapUmask(lastSeen);
  if (umask !== lastSeen) swapUmask(umask);
  lastSeen = umask;
  return umask;
}

/** For a synchronous action. With `undefined`, the umask stays as it is. */
export function withUmask<T>(umask: number | undefined, action: () => T): T {
  if (umask === undefined) return action();
  const before = swapUmask(umask);
  try {
    return action();
  } finally {
    swapUmask(before);
  }
}

/** For making taskfork's own files, which a umask such as 177 would close to their owner. */
export function withOwnerAccess<T>(action: () => T): T {
  return withUmask(currentUmask() & GROUP_AND_OTHERS, action);
}

function swapUmask(umask: number): number {
  try {
    return process.umask(umask);
  } catch {
    // A worker thread may only read it.
    return process.umask();
  }
}
