// Loads a schedule file for a manager, whose own thread must stay free to end attempts on time.
import { parentPort, workerData } from 'node:worker_threads';
import { loadText } from './load.ts';

parentPort?.postMessage(loadText(...(workerData as Parameters<typeof loadText>)));
