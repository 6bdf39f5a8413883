export { InvalidInputError, PermanentError, StorageError, TaskNotFoundError } from './common/errors.ts';
export { Handler, type HandlerOptions, type TaskHandler } from './handler/handler.ts';
export type { LogChunk } from './handler/read-log.ts';
