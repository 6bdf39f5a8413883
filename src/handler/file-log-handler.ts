import { appendToFile, readFileRange, sizeOfFile } from '../common/files.ts';
import type { Untyped } from '../common/types.ts';
import { ByteLogHandler } from './byte-log-handler.ts';

/** A handler whose log is a plain file. The task's output goes straight into it, with no process in between. */
export abstract class FileLogHandler<Options extends object = Untyped> extends ByteLogHandler<Options> {
  /** The absolute path of this task's log. */
  abstract logFile(): string;

  appendBytes(bytes: Uint8Array): void {
    appendToFile(this.logFile(), bytes);
  }

  readBytes(offset: number, maxBytes: number): Buffer {
    return readFileRange(this.logFile(), offset, maxBytes);
  }

  logSize(): number {
    return sizeOfFile(this.logFile());
  }
}
