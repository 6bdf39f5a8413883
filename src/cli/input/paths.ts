import { homedir } from 'node:os';

/** For a path that no shell has expanded, such as the one in `file:~/tasks`. */
export function expandTilde(path: string): string {
  return path.replace(/^~(?=\/|$)/, () => homedir());
}
