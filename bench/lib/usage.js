// What processes take of the machine.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { until } from '../../test/support/until.js';

const psColumn = (column, pid) => execFileSync('ps', ['-o', `${column}=`, '-p', pid], { encoding: 'utf8' }).trim();

export const residentMb = (pid) => (Number(psColumn('rss', pid)) * 1024) / 1e6;

/** The processor time that the process has had so far, to 10 ms. */
export function cpuMs(pid) {
  if (process.platform !== 'linux') {
    const [minutes, seconds] = psColumn('time', pid).split(':').map(Number);
    return 1000 * (60 * minutes + seconds);
  }
  // Linux's ps counts whole seconds only.
  const [userTicks, systemTicks] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
  return 10 * (Number(userTicks) + Number(systemTicks));
}

export const managerPid = (box) => until(() => box.processes('taskfork:manager')[0]?.pid);
