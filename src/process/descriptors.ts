// As it starts, Node makes the descriptors that it inherited close on exec, but only up to the first gap from 16 on.
// A shell's `200>lock` would so reach every process that taskfork starts, and stay locked for as long as they live.
import { openSync } from 'node:fs';
import { listFolder, readTextFile } from '../common/files.ts';

const LAST_SURELY_MARKED = 16;
const AFTER_STDIO = 3;
const O_CLOEXEC = 0o2000000;

let covers: (number | 'ignore')[] | undefined;

/** The rest of a child's `stdio` after the first three. It puts /dev/null in the place of each such descriptor. */
export function coverInherited(): (number | 'ignore')[] {
  if (covers) return covers;
  const found: (number | 'ignore')[] = [];
  let nothing: number | undefined;
  for (const name of listFolder('/proc/self/fd')) {
    const descriptor = Number(name);
    if (descriptor <= LAST_SURELY_MARKED) continue;
    // Its second line is "flags:", a tab and an octal number. Another thread may have closed it since.
    const flags = readTextFile(`/proc/self/fdinfo/${name}`)?.split('\t', 3)[2];
    if (flags === undefined || Number.parseInt(flags, 8) & O_CLOEXEC) continue;
    nothing ??= openSync('/dev/null', 'r+');
    while (found.length < descriptor - AFTER_STDIO) found.push('ignore');
    found[descriptor - AFTER_STDIO] = nothing;
  }
  covers = found;
  return covers;
}
