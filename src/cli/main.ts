// The entry of the taskfork command.
import { reportError } from './errors.ts';
import { endQuietlyOnClosedPipe } from './output/print.ts';
import { runProgram } from './program.ts';
import { closeManager } from './session.ts';

endQuietlyOnClosedPipe();
try {
  await runProgram(process.argv.slice(2));
} catch (error) {
  process.exitCode = reportError(error);
} finally {
  await closeManager();
}
