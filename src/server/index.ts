import { TaskManager } from '../task/task-manager.ts';
import { buildApp } from './app.ts';
import { listen } from './listener.ts';
import { checkServeOptions, type ServeOptions } from './options.ts';
import { type Secrets, secretsOf } from './secrets.ts';
import { clearChannels } from './taskq/removing.ts';

export type { ServeOptions };

export interface Server extends Secrets {
  /** Such as `http://127.0.0.1:8001`. */
  url: string;
  port: number;
  /** A link that signs in to the dashboard. It holds the admin secret. */
  dashboardUrl: string;
  /** Stops listening and ends every connection. Tasks go on. */
  close(): Promise<void>;
}

const WATCH_MANAGER_EVERY_MS = 1000;

/** Starts the HTTP server, and resolves once it listens. */
export async function serve(options: ServeOptions = {}): Promise<Server> {
  const settings = checkServeOptions(options);
  const manager = new TaskManager({ home: options.home, queue: options.queue });
  const secrets = secretsOf(manager.client.home, options);
  // Any look at the queue starts a manager if there is work for one, so stored tasks go on with no request to prompt it.
  const wakeManager = (): Promise<unknown> => manager.getMetrics();

  const app = buildApp(manager, settings, secrets);
  let prepared: Promise<unknown> | undefined;
  // Clearing waits for the port, so that a server which can't start clears nothing, and requests wait for the clearing.
  if (settings.clear) app.addHook('onRequest', async () => void (await prepared));
  const listener = await listen(app, settings.address);
  const stop = (): Promise<void> => listener.close().finally(() => manager.close());
  try {
    prepared = settings.clear ? clearChannels(manager.client) : wakeManager();
    await prepared;
  } catch (error) {
    await stop().catch(() => undefined);
    throw error;
  }
  const watch = setInterval(() => wakeManager().catch(() => undefined), WATCH_MANAGER_EVERY_MS);

  const url = `${settings.tls ? 'https' : 'http'}://${settings.address.host || 'localhost'}:${listener.port}`;
  let closed: Promise<void> | undefined;
  return {
    url,
    port: listener.port,
    dashboardUrl: `${url}/#token=${encodeURIComponent(secrets.adminSecret)}`,
    ...secrets,
    close(): Promise<void> {
      clearInterval(watch);
      closed ??= stop();
      return closed;
    },
  };
}
