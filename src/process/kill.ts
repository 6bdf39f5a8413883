import { existsSync } from 'node:fs';
import { sleep } from '../common/alarm.ts';
import { codeOf } from '../common/errors.ts';
import { requireLazily } from '../common/require.ts';
import { keyOf, type ProcessId } from './identity.ts';
import { DAEMON_PREFIX, MARKER_VARIABLE } from './marker.ts';
import { commandLineOf, currentBoot, hasVariable, type ProcessEntry, readAllProcesses } from './table.ts';

const RESCAN_MS = 15;
const SLOWEST_RESCAN_MS = 200;

/**
 * The processes of one attempt: its root, the root's process group, whatever carries its marker, and all their
 * descendants. Never the calling process, nor a manager or worker that the attempt started.
 */
export class AttemptProcesses {
  readonly #root: ProcessId | undefined;
  readonly #marker: string;
  /** A member stays one, also when the parent that linked it to the attempt has died. */
  readonly #members = new Set<string>();
  /** Processes of other users, which can't be signalled and so are not waited for. */
  readonly #unreachable = new Set<string>();
  #parentsOfSpared = new Set<number>();

  constructor(root: ProcessId | undefined, marker: string) {
    this.#root = root;
    this.#marker = `${MARKER_VARIABLE}=${marker}`;
  }

  /** Sends the signal, then SIGKILL from the time that `killAt` gives. Resolves when all are gone. */
  async end(signal: NodeJS.Signals = 'SIGKILL', killAt: () => number = () => 0): Promise<void> {
    let members = this.find();
    await this.#signalTrees(members, signal);
    for (let pause = RESCAN_MS; members.length > 0; pause = Math.min(pause * 1.2, SLOWEST_RESCAN_MS)) {
      await sleep(Math.max(Math.min(pause, killAt() - Date.now()), RESCAN_MS));
      members = this.find();
      if (Date.now() >= killAt()) for (const member of members) this.#signal(member, 'SIGKILL');
    }
  }

  /** Sends SIGKILL, and does not wait. It goes on until a look finds none that it has not signalled. */
  killNow(): void {
    for (let known = -1; known < this.#members.size; ) {
      known = this.#members.size;
      for (const member of this.find()) this.#signal(member, 'SIGKILL');
    }
  }

  find(): ProcessEntry[] {
    const all = readAllProcesses();
    const group = this.#ownGroup(all);
    const found = new Set(
      all.filter(
        (entry) => entry.group === group || this.#members.has(keyOf(entry)) || hasVariable(entry.pid, this.#marker),
      ),
    );
    this.#parentsOfSpared = new Set();
    for (const member of found) {
      for (const child of all) {
        if (child.parent !== member.pid || found.has(child)) continue;
        if (commandLineOf(child.pid).startsWith(DAEMON_PREFIX)) this.#parentsOfSpared.add(member.pid);
        else found.add(child);
      }
    }
    for (const member of found) this.#members.add(keyOf(member));
    return parentsFirst([...found]).filter(
      (member) => !member.isZombie && member.pid !== process.pid && !this.#unreachable.has(keyOf(member)),
    );
  }

  // A root leads a group with its own pid. That pid can go to another process only once the group is empty.
  #ownGroup(all: ProcessEntry[]): number | undefined {
    const root = this.#root;
    if (!root?.birth.startsWith(currentBoot())) return undefined;
    return all.some(({ pid, birth }) => pid === root.pid && birth !== root.birth) ? undefined : root.pid;
  }

  /** Signals each member once. */
  async #signalTrees(members: ProcessEntry[], signal: NodeJS.Signals): Promise<void> {
    // tree-kill looks again, and so gets what was forked since our look. It can't spare anything, and it needs ps.
    const canUseTreeKill = this.#parentsOfSpared.size === 0 && ['/bin/ps', '/usr/bin/ps'].some(existsSync);
    const pids = new Set(members.map(({ pid }) => pid));
    const parents = new Set(members.map(({ parent }) => parent));
    const signalTree = async (member: ProcessEntry): Promise<void> => {
      if (canUseTreeKill && pids.has(member.parent)) return;
      if (!canUseTreeKill || !parents.has(member.pid)) return this.#signal(member, signal);
      // It signals the children first. A shell that saw them end would go on to its next line, and skip its trap.
      this.#signal(member, 'SIGSTOP');
      await treeKill(member.pid, signal);
      this.#signal(member, 'SIGCONT');
    };
    await Promise.all(members.map(signalTree));
  }

  #signal(member: ProcessEntry, signal: NodeJS.Signals): void {
    try {
      process.kill(member.pid, signal);
    } catch (error) {
      if (codeOf(error) !== 'ESRCH') this.#unreachable.add(keyOf(member));
    }
  }
}

/** The order to signal them in: a shell that saw its child end first would go on to its next line. */
function parentsFirst(entries: ProcessEntry[]): ProcessEntry[] {
  const pids = new Set(entries.map(({ pid }) => pid));
  const ordered = entries.filter(({ parent }) => !pids.has(parent));
  for (const { pid } of ordered) ordered.push(...entries.filter(({ parent }) => parent === pid));
  return ordered;
}

function treeKill(pid: number, signal: NodeJS.Signals): Promise<void> {
  const kill = requireLazily('tree-kill') as typeof import('tree-kill');
  // What it fails to signal is found by the next look.
  return new Promise((resolve) => kill(pid, signal, () => resolve()));
}
