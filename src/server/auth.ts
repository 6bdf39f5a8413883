import { hash, timingSafeEqual } from 'node:crypto';
import type { FastifyRequest, onRequestHookHandler } from 'fastify';
import { Refusal, sendRefusal } from './replies.ts';

// Digests have one length, so the time that a comparison takes says nothing about the secret.
const hashOf = (secret: string): Buffer => hash('sha256', secret, 'buffer');

/** Lets in the requests that carry one of the secrets, before their bodies are read. `name` is for the message. */
export function requireSecret(name: string, secrets: string[]): onRequestHookHandler {
  const digests = secrets.map(hashOf);
  const isRight = (offer: string): boolean => {
    const offered = hashOf(offer);
    return digests.some((digest) => timingSafeEqual(digest, offered));
  };
  return (request, reply, done) => {
    const offers = secretsOfferedBy(request);
    if (offers.some(isRight)) return done();
    const problem = `The ${name} is ${offers.length > 0 ? 'wrong' : 'missing'}`;
    const remedy = 'Send it as ?secret= or as "Authorization: Bearer". "taskfork serve --print-secret" shows it';
    reply.header('www-authenticate', 'Bearer');
    sendRefusal(new Refusal(401, 'secret', `${problem}. ${remedy}.`), request, reply);
  };
}

function secretsOfferedBy({ query, headers }: FastifyRequest): string[] {
  const { secret, token } = query as Record<string, unknown>;
  const bearer = /^Bearer +(.+)/i.exec(headers.authorization ?? '')?.[1];
  return [secret, token, bearer].filter((offer) => typeof offer === 'string');
}
