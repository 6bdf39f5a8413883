import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { served } from '../server/api/support.js';
import { findProgram } from '../support/programs.js';

const { TASKFORK_TEST_CHROMIUM, CI } = process.env;
const executablePath = TASKFORK_TEST_CHROMIUM || findProgram('chromium');

const MISSING =
  'Chromium was not found. Install it (on Debian: apt-get install chromium), or set TASKFORK_TEST_CHROMIUM to its path.';
if (!executablePath && CI) throw new Error(MISSING);

const QUIET = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'];
let launching;
after(async () => (await launching)?.close());

/**
 * A test with a server and a page, which has yet to be pointed anywhere. It fails if the page throws, breaks its
 * content policy, or asks any other server for anything.
 */
export function pageTest(name, run, { serve, browser } = {}) {
  test(name, { skip: !executablePath && MISSING }, async (t) => {
    launching ??= import('playwright-core').then(({ chromium }) => chromium.launch({ executablePath, args: QUIET }));
    const page = await (await launching).newPage({ locale: 'en-GB', reducedMotion: 'reduce', ...browser });
    t.after(() => page.close());
    const site = await served(t, serve);

    const faults = [];
    page.setDefaultTimeout(60_000);
    page.on('pageerror', (error) => faults.push(error.stack));
    page.on('console', (message) => /Security Policy|Trusted/.test(message.text()) && faults.push(message.text()));
    page.on('request', (request) => request.url().startsWith(site.server.url) || faults.push(request.url()));
    await run({ ...site, page, open: (view = '') => page.goto(site.server.dashboardUrl + view) });
    assert.deepEqual(faults, []);
  });
}
