// Work for the wide pass.
import { Agent, get } from 'node:http';

export async function log(handler, { lines }) {
  for (let line = 0; line < lines; line++) await handler.writeLog(`Line ${line}`);
}

export async function setValues(handler, { values }) {
  for (let value = 0; value < values; value++) await handler.set(`key-${value}`, value);
}

const agent = new Agent({ keepAlive: true });

export function keepConnection(_, { url }) {
  return new Promise((resolve, reject) => {
    get(url, { agent }, (response) => response.resume().on('end', resolve)).on('error', reject);
  });
}

export const measureText = (_, { text }) => text.length;

export function fail() {
  throw new Error('As planned.');
}
