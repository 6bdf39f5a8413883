import { statfsSync } from 'node:fs';
import { arch, availableParallelism, cpus, loadavg, release, totalmem, type } from 'node:os';

const TMPFS = 0x01021994;

export function describeMachine(scratchFolder) {
  const hardware = `${availableParallelism()} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  const software = `${type()} ${release()} ${arch()}, Node ${process.versions.node}`;
  const description = `${hardware}, ${software}. The load average at the start was ${loadavg()[0].toFixed(2)}.`;
  return statfsSync(scratchFolder).type === TMPFS
    ? `${description}\nThe temporary folder is in memory, where a sync costs nothing. Set TMPDIR to a folder on a disk.`
    : description;
}
