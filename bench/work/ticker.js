import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { now } from '../lib/figures.js';

/** Logs the time, `lines` times over, from when the file `go` appears. */
export default async (handler, { lines, go }) => {
  await handler.writeLog('ready');
  while (!existsSync(go)) await sleep(10);
  for (let line = 0; line < lines; line++) {
    // Uneven pauses, so that the lines do not fall into step with a timer of the reader's.
    await sleep(2 + ((line * 7) % 17));
    await handler.writeLog(String(now()));
  }
};
