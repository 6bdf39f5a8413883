// Sends a text message from a background task. The balancer fails over between providers within an attempt,
// and the task is retried when they all fail. Run it with: node examples/provider-failover/main.js
import { fileURLToPath } from 'node:url';
import { Task } from 'taskfork';
import { startProviders } from './providers.js';

const providers = await startProviders();

const id = await Task.withRetry(
  fileURLToPath(new URL('./send-sms.js', import.meta.url)),
  { gateway: providers.url, to: '555-0100', text: 'Your parcel is on its way.' },
  { attempts: 3, delay: 200 },
);

const handler = await Task.attach(id);
for await (const text of handler.tail()) process.stdout.write(text);

const { status, attempts, result, error } = await Task.wait(id);
providers.close();

if (status === 'completed') {
  console.log(`Sent by ${result.logs.at(-1).driver} on attempt ${attempts}.`);
} else {
  console.error(`Not sent: ${error?.message ?? status}`);
  process.exitCode = 1;
}
