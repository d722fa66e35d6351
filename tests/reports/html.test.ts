import { chromium } from 'playwright-core';
import { afterAll, expect, test } from 'vitest';
import { findProgram } from '../../src/os/programs.ts';
import { htmlReport } from '../../src/reports/html/page.ts';
import { evidenceWith, HOSTILE } from '../support/evidence.ts';
import { needs } from '../support/toolchains.ts';

let browser = null;
afterAll(() => browser?.close());

async function open(evidence, options = {}) {
  needs('chromium');
  browser ??= await chromium.launch({ executablePath: findProgram('chromium', process.env.PATH, '.') });
  // With the page's own policy off, so that it is the escaping that is tested.
  const page = await browser.newPage({ bypassCSP: true, ...options });
  const incidents = [];
  page.on('request', (request) => incidents.push(request.url()));
  page.on('dialog', (dialog) => incidents.push(dialog.dismiss()));
  await page.context().setOffline(true);
  await page.setContent(htmlReport(evidence));
  return { page, incidents };
}

test('the page shows the gates, and the passes with the repair between them', async () => {
  const { page } = await open(evidenceWith('the mean'));
  const texts = (selector) => page.locator(selector).allInnerTexts();

  expect(await texts('.node .badge')).toEqual(['pass', 'weakened', 'fail', 'not reached']);
  expect((await texts('.timeline > li > .row b')).slice(2)).toEqual([
    'The work',
    'Pass 1',
    'Repair 1',
    'Pass 2',
  ]);
  expect(await texts('#pass-1 .name')).toEqual(['old the mean', 'test the mean']);
  expect(await texts('#pass-1 + li .add')).toEqual(['\t8\t+the mean', '\t8\t+b']);
  expect(await texts('#test-changes summary code')).toEqual(['tests/a.py']);
  expect(await page.innerText('#cost')).toContain('12,400 tokens, $0.042 (1 reported no usage)');
});

test('markup and escape codes are shown as text, and nothing runs or is fetched', async () => {
  const { page, incidents } = await open(evidenceWith(HOSTILE));

  expect(await page.innerText('h1')).toContain('\\x1b[2J]]><script>alert(1)</script>');
  expect(await page.innerText('#pass-1 + li .add')).toContain('"\'&\\u202e\\x00');
  expect(await page.locator('script, img, iframe').count()).toBe(0);
  expect(incidents).toEqual([]);
});

test('on a dark phone it is dark, and long names do not widen it', async () => {
  const phone = { viewport: { width: 340, height: 700 }, colorScheme: 'dark' };
  const { page } = await open(evidenceWith('unbroken'.repeat(40)), phone);
  await page.locator('details').evaluateAll((all) => all.map((each) => each.setAttribute('open', '')));

  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(340);
  expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe('rgb(17, 20, 24)');
});
