import { realpathSync } from 'node:fs';
import { appendToFile, replaceFile } from '../../common/files.ts';
import type { Home } from '../../home/home.ts';
import { variablesOfHost } from '../../queue/hosts/settings.ts';
import { note } from '../output/print.ts';
import { escapeText } from '../output/text.ts';
import type { Service } from './units.ts';

/** How a service manager is to start this home's manager. Writes the files that it will need. */
export function prepareService(home: Home): Service {
  home.create();
  // launchd would make it readable by all.
  appendToFile(home.ownLog, '');
  const nodeFlags = home.queueUrl ? [`--env-file=${saveQueueUrl(home, home.queueUrl)}`] : [];
  const argv = [
    process.execPath,
    ...nodeFlags,
    realpathSync(process.argv[1] as string),
    'manager',
    'start',
    '--foreground',
  ];
  const variables = {
    TASKFORK_HOME: home.dir,
    PATH: process.env.PATH ?? '',
    ...(home.queueUrl && variablesOfHost(home)),
  };
  return { argv, variables, log: home.ownLog };
}

/** Anyone can read a unit and a command line, and the URL may hold a password. */
function saveQueueUrl(home: Home, url: string): string {
  const file = home.path('manager.env');
  replaceFile(file, `TASKFORK_QUEUE="${url.replace(/["\\\n]/g, encodeURIComponent)}"\n`, { sync: true });
  note(`The queue's URL is not in the unit. It has been saved in ${escapeText(file)}, which only you can read.`);
  return file;
}
