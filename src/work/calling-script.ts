import { isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The file of the code that called into this package, or a stand-in in the working directory. */
export function callingScript(): string {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Error.prepareStackTrace = (_error, frames) => frames;
  Error.stackTraceLimit = 30;
  const frames = new Error().stack as unknown as NodeJS.CallSite[];
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });

  const files = frames
    .map((frame) => frame.getFileName() ?? '')
    .map((name) => (name.startsWith('file:') ? fileURLToPath(name) : name));
  // This package's own frames have no path, like Node's.
  return files.find(isAbsolute) ?? join(process.cwd(), '[eval]');
}
