// How a worker ended, for the manager that finds it dead. Only the worker and its parent can know, and neither can
// wait for the queue at that moment.
import { listFolder, readJsonNote, removeFile, replaceFile } from '../common/files.ts';
import { keyOf, type ProcessId } from '../process/identity.ts';
import type { Home } from './home.ts';

const FOLDER = 'exits';

export function writeExitNote(home: Home, worker: ProcessId, note: object): void {
  try {
    replaceFile(home.path(FOLDER, keyOf(worker)), JSON.stringify(note));
  } catch {
    // The attempt then fails as one whose worker vanished.
  }
}

export function readExitNote<Note>(home: Home, worker: ProcessId): Note | undefined {
  return readJsonNote(home.path(FOLDER, keyOf(worker)));
}

/** The keys of the workers that have a note. */
export function listExitNotes(home: Home): string[] {
  return listFolder(home.path(FOLDER));
}

export function removeExitNote(home: Home, workerKey: string): void {
  removeFile(home.path(FOLDER, workerKey));
}
