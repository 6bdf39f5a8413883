// The background task's work.
import { Balancer } from 'taskfork';

async function post(driver, { gateway, key, to, text }) {
  const response = await fetch(`${gateway}/${driver.name}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', 'idempotency-key': key },
    body: JSON.stringify({ to, text }),
    signal: driver.signal,
  });
  const answer = await response.text();
  if (!response.ok) throw new Error(`${response.status} ${answer}`);
  driver.success();
  return answer;
}

const sms = Balancer.task('sms', (task) => {
  task.driver('acme 100', post).timeout(10_000).maxFails(3, 30_000);
  task.driver('globex 0 backup', post).timeout(10_000);
  task.afterDriverRun((_task, { driver, result, error }) => console.log(`${driver}: ${error?.message ?? result}`));
});

export default async function sendSms(handler, message) {
  // The id is the same on every attempt, so a provider can tell a retry from a new message.
  const result = await sms.run({ data: { ...message, key: handler.getTaskId() } });
  // A failed run does not throw by itself, and only a throw makes the task retry.
  if (!result.success) throw new Error('No provider took the message.');
  return result;
}
