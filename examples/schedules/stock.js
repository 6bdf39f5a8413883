import { readFile } from 'node:fs/promises';

export class CheckStock {
  getMaximumAttempts() {
    return 2;
  }

  /** Keeps it from running beside any other task that has this lock, such as a delivery. */
  getLockIdentifier() {
    return 'stock';
  }

  async handle({ below }, handler) {
    // A run starts in the schedule file's folder.
    const stock = JSON.parse(await readFile('stock.json', 'utf8'));
    const low = Object.keys(stock).filter((item) => stock[item] < below);
    await handler.writeLog(`${low.length} of ${Object.keys(stock).length} items are low.`);
    return low;
  }
}
