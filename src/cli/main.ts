// The entry of the taskfork command.
import { reportError } from './errors.ts';
import { endQuietlyOnClosedPipe, flush } from './output/print.ts';
import { runProgram } from './program.ts';
import { closeManager } from './session.ts';

async function main(): Promise<void> {
  endQuietlyOnClosedPipe();
  try {
    await runProgram(process.argv.slice(2));
  } catch (error) {
    process.exitCode = reportError(error);
  }
  await closeManager();
  await flush();
  // A command is over when its action is, whatever a user's handler module has left open.
  process.exit();
}

main();
