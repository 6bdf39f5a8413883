import { request } from 'undici';
import { errorRecord } from '../../common/error-record.ts';
import { failure, type Outcome } from '../../work/outcome.ts';
import type { HttpWork } from '../../work/reference.ts';
import type { Runner } from './runner.ts';

export const runHttp: Runner = (_shift, { task, params }) => {
  const { url, method, headers } = task.work as HttpWork;
  const controller = new AbortController();
  const deliver = async (): Promise<Outcome> => {
    const body = method === 'HEAD' ? undefined : params;
    const typed = body === undefined ? headers : { 'content-type': 'application/json', ...headers };
    const response = await request(url, { method, headers: typed, body, signal: controller.signal });
    await response.body.dump();
    const status = response.statusCode;
    if (status >= 200 && status < 300) return { result: JSON.stringify({ status }) };
    return { error: errorRecord('HttpError', `The server answered ${status}.`) };
  };
  return { outcome: deliver().catch(failure), stop: () => controller.abort() };
};
