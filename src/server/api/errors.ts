import type { FastifyReply, FastifyRequest } from 'fastify';
import { InvalidInputError, StorageError, TaskNotFoundError } from '../../common/errors.ts';
import { maskPasswords } from '../../common/mask.ts';

/** The request is well formed, but the task's state rules it out. */
export class ConflictError extends Error {
  override name = 'ConflictError';
  readonly statusCode = 409;
}

export function replyWithError(error: Error, _request: FastifyRequest, reply: FastifyReply): FastifyReply {
  return reply.code(statusCodeOf(error)).send({ error: error.name, message: maskPasswords(error.message) });
}

function statusCodeOf(error: Error & { statusCode?: number }): number {
  if (error instanceof InvalidInputError) return 400;
  if (error instanceof TaskNotFoundError) return 404;
  if (error instanceof StorageError) return 503;
  return error.statusCode ?? 500;
}
