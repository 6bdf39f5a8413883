// Turns a schedule file, or an object like one, into what the queue stores.
import { dirname } from 'node:path';
import { digestOf } from '../../common/digest.ts';
import { InvalidInputError } from '../../common/errors.ts';
import { expectKey } from '../../common/expect.ts';
import { maskPasswords } from '../../common/mask.ts';
import type { Definition, FileSettings } from '../../queue/schedules.ts';
import type { LoadedFile } from '../storing.ts';
import { at, type KeyPath, Mistake } from './mistake.ts';
import { specOf, workLineOf } from './runs.ts';
import { checkShape } from './shape.ts';
import { readScheduleText } from './text.ts';
import { checkTimezone, timingOf } from './times.ts';
import { parseYaml } from './yaml.ts';

export type Source = { path: string } | { path?: undefined; config: unknown; dir: string };

const DEFAULT_KEPT_RUNS = 3;

export function loadSchedules(source: Source): LoadedFile {
  const localTimezone = new Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC';
  if (source.path !== undefined) return loadText(source.path, readScheduleText(source.path), localTimezone);
  return placingMistakes(
    () => 'The schedule',
    () => load(source.config, source.dir, { localTimezone }),
  );
}

export function loadText(path: string, text: string, localTimezone: string): LoadedFile {
  const { value, lineOf } = parseYaml(path, text);
  return placingMistakes(
    (keys) => `${path}:${lineOf(keys)}`,
    () => load(value, dirname(path), { path, digest: digestOf(text), localTimezone }),
  );
}

function placingMistakes(placeOf: (keys: KeyPath) => string, check: () => LoadedFile): LoadedFile {
  try {
    return check();
  } catch (error) {
    if (!(error instanceof Mistake)) throw error;
    const parts = [placeOf(error.path), error.path.join('.'), error.message];
    throw new InvalidInputError(maskPasswords(parts.filter(Boolean).join(': ')));
  }
}

function load(
  config: unknown,
  dir: string,
  origin: Pick<FileSettings, 'path' | 'digest' | 'localTimezone'>,
): LoadedFile {
  const file = checkShape(config);
  const { queue, lockStorage } = file;
  if (queue && lockStorage && queue !== lockStorage) {
    throw new Mistake(['lockStorage'], 'It must be the same as "queue", because locks live in the queue. Remove it.');
  }
  const timezone = at(['timezone'], () => checkTimezone(file.timezone)) ?? origin.localTimezone;
  const definitions = Object.entries(file.tasks ?? {}).map(([identifier, task]): Definition => {
    const path = ['tasks', identifier];
    return {
      identifier: at(path, () => expectKey(identifier, 'The identifier')),
      label: task.label ?? undefined,
      description: task.description ?? undefined,
      spec: specOf(identifier, task, path, dir),
      handler: workLineOf(task),
      timing: timingOf(task, path, timezone),
    };
  });
  const settings: FileSettings = {
    ...origin,
    name: file.name ? at(['name'], () => expectKey(file.name, 'It')) : (origin.path ?? dir),
    keep: file.keepTaskExecutionHistory ?? DEFAULT_KEPT_RUNS,
    keepRemoved: file.keepRemovedTasksInTaskExecutionHistory ?? true,
  };
  return { settings, definitions, isNamed: Boolean(file.name), queue: queue ?? lockStorage ?? undefined };
}
