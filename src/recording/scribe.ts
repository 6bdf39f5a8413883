// A short-lived child of the manager. It runs custom handlers, which are user code and so stay out of the manager.
import { readFileSync } from 'node:fs';
import { Home } from '../home/home.ts';
import { openSite } from '../queue/open.ts';
import { type Transcript, transcribe } from './transcribe.ts';

async function main(): Promise<void> {
  const transcripts: Transcript[] = JSON.parse(readFileSync(0, 'utf8'));
  const site = await openSite(new Home());
  for (const transcript of transcripts) await transcribe(site, transcript);
  await site.queue.close();
  process.exit(0);
}

main();
