export { FileHandler, type FileHandlerOptions } from '../handlers/file.ts';
export { JsonHandler, type JsonHandlerOptions } from '../handlers/json.ts';
export { InvalidInputError, PermanentError, StorageError, TaskNotFoundError } from './common/errors.ts';
export { Handler, type HandlerOptions, type TaskHandler } from './handler/handler.ts';
export type { LogChunk } from './handler/read-log.ts';
