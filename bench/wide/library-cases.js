import { callIn, inBox } from '../lib/box.js';
import { withMongo } from '../lib/daemons.js';

const HANDLERS = ['default', 'FileHandler', 'JsonHandler', 'MongoHandler', 'custom'];

/** `scenario` is an export of library.js. */
function libraryCase(name, scenario, unit, sizes, handler) {
  const run = (size, mongoUrl) =>
    inBox((box) => callIn(box, 'wide/library.js#timeScenario', { scenario, size, handler, mongoUrl }));
  const measure = (size) => (handler === 'MongoHandler' ? withMongo((url) => run(size, url)) : run(size));
  return { name: `Library: ${name}`, unit, sizes, measure };
}

export const libraryCases = [
  ...HANDLERS.flatMap((handler) => [
    libraryCase(`tasks that log 10 lines, ${handler}`, 'loggingTasks', 'tasks', [50, 500], handler),
    libraryCase(`one long log, written and tailed, ${handler}`, 'longLog', 'lines', [1000, 50_000], handler),
    libraryCase(`values set by one task, ${handler}`, 'manyValues', 'values', [100, 1000], handler),
  ]),
  libraryCase('tasks that keep a connection open', 'openConnection', 'tasks', [100, 2000]),
  libraryCase('TypeScript work', 'typescript', 'tasks', [200, 5000]),
  libraryCase('TypeScript work with run()', 'typescriptRuns', 'tasks', [4, 20]),
  libraryCase('inline functions', 'inlineFunctions', 'tasks', [200, 5000]),
  libraryCase('shell lines that print', 'shellLines', 'tasks', [50, 500]),
  libraryCase('1 MB params', 'largeParams', 'tasks', [10, 100]),
  libraryCase('groups with a slot each', 'manyGroups', 'groups', [100, 1000]),
  libraryCase('groups that share the slots', 'sharingGroups', 'groups', [100, 1000]),
  libraryCase('a chain of afters', 'chain', 'tasks', [100, 1000]),
  libraryCase('one lock for all', 'oneLock', 'tasks', [200, 5000]),
  libraryCase('tasks that fail three times', 'retries', 'tasks', [100, 2000]),
  libraryCase('submissions one by one, with unique keys', 'singleSubmissions', 'tasks', [100, 2000]),
  libraryCase('cancelling a batch', 'cancelling', 'tasks', [1000, 20_000]),
  libraryCase('cleaning', 'cleaning', 'tasks', [1000, 20_000]),
];
