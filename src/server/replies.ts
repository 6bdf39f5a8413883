// The envelope that TaskQ clients read.
import { finished, PassThrough } from 'node:stream';
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { InvalidInputError } from '../common/errors.ts';
import { maskPasswords } from '../common/mask.ts';

export const MAX_BODY_BYTES = 16 * 1024 * 1024;

interface Envelope<Data> {
  status: boolean;
  data: Data;
  errors: Record<string, string>;
}

/** A request that is turned down because of one of its fields. */
export class Refusal extends Error {
  readonly statusCode: number;
  readonly field: string;

  constructor(statusCode: number, field: string, message: string) {
    super(message);
    this.statusCode = statusCode;
    this.field = field;
  }
}

/** Runs one of the library's checks, and lays what it refuses at this field's door. */
export function checkField<T>(field: string, check: () => T): T {
  try {
    return check();
  } catch (error) {
    throw error instanceof InvalidInputError ? new Refusal(400, field, error.message) : error;
  }
}

export function success<Data>(data: Data): Envelope<Data> {
  return { status: true, data, errors: {} };
}

export function sendRefusal(error: Error, request: FastifyRequest, reply: FastifyReply): void {
  const { statusCode, field, message } = toRefusal(error);
  const envelope: Envelope<[]> = { status: false, data: [], errors: { [field]: maskPasswords(message) } };
  const json = Buffer.from(JSON.stringify(envelope));
  // It goes out at once, but ends only with the request. Closing on a client that is still sending would give it a
  // broken pipe in place of the reason.
  const body = new PassThrough();
  body.write(json);
  finished(request.raw.resume(), () => body.end());
  reply.code(statusCode).type('application/json; charset=utf-8').header('content-length', json.length).send(body);
}

function toRefusal(error: Error): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof InvalidInputError) return new Refusal(400, 'body', error.message);
  const { statusCode = 500, code } = error as FastifyError;
  if (statusCode === 413) return new Refusal(413, 'body', 'The body is over 16 MiB. Send fewer tasks at a time.');
  // The framework's own message would repeat the URL, and any secret in it.
  if (code === 'FST_ERR_BAD_URL') return new Refusal(400, 'route', 'The path is not valid. Check its % escapes.');
  return new Refusal(statusCode, statusCode < 500 ? 'request' : 'server', error.message);
}
