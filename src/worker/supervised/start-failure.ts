// Says why a command could not be started, which the system's error code often hides.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { errorRecord } from '../../common/error-record.ts';
import type { Outcome } from '../../work/outcome.ts';
import { readScript } from './scripts.ts';

const NOT_FOUND = 'it was not found. Check its name, and the PATH that it was submitted with';
/** To the kernel, a carriage return is part of the name. */
const INTERPRETER = /^#![ \t]*([^ \t\n]+)/;

interface FailedStart {
  program: string;
  /** Absent if the program is not on the PATH. */
  file: string | undefined;
  cwd: string;
  code: string | undefined;
  message: string | undefined;
}

export function startFailure(start: FailedStart): Outcome {
  const message = `The command "${start.program}" could not be started: ${reasonFor(start)}.`;
  return { error: errorRecord('SpawnError', message) };
}

function reasonFor({ file, cwd, code, message }: FailedStart): string | undefined {
  if (!existsSync(`${cwd}/.`)) return `the working directory ${cwd} is gone`;
  if (code !== 'ENOENT' && code !== 'EACCES') return message;
  // A folder on the PATH that can't be searched makes a missing program look like a forbidden one.
  if (file === undefined) return NOT_FOUND;

  const interpreter = INTERPRETER.exec(readScript(resolve(cwd, file)))?.[1];
  if (interpreter && !existsSync(resolve(cwd, interpreter))) {
    const name = JSON.stringify(interpreter);
    return interpreter.endsWith('\r')
      ? `it has CRLF line endings, so its interpreter reads as ${name}. Convert them to LF, as dos2unix does`
      : `its interpreter ${name} was not found. Install that, or correct the script's #! line`;
  }
  if (code === 'EACCES') return 'it may not be run. Check that it is an executable file';
  return existsSync(resolve(cwd, file))
    ? 'it exists, but an interpreter or loader that it needs does not. Check that it was made for this system'
    : NOT_FOUND;
}
