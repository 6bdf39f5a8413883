// Follows a task's log and progress to its result. It needs nothing but the id.
// Usage: node follow.js <id>
import { Task } from 'taskfork';

const id = process.argv[2];
const handler = await Task.attach(id);

let shown = 0;
for await (const text of handler.tail()) {
  process.stdout.write(text);
  const percent = 10 * Math.floor((await handler.getPercent()) / 10);
  // The job runs ahead of this reader, so 100% waits for the end of the log.
  if (percent > shown && percent < 100 && text.endsWith('\n')) {
    console.log(`-- ${percent}% done`);
    shown = percent;
  }
}

const { status, percent, result, error } = await Task.wait(id);
if (status === 'completed') {
  console.log(`-- ${percent}% done`);
  console.log(`Hashed ${result.files} files, ${result.bytes} bytes in all. The hash of that list is ${result.sha256}.`);
} else {
  console.error(`The task ended as ${status}: ${error.message}`);
  process.exitCode = 1;
}
