import { chromium } from 'playwright-core';
import { afterTest } from './cleanup';
import { until } from './waiting';

const executablePath = process.env.RATCHET_TEST_CHROMIUM;

/** `npm test` says why it skips them. */
export const describeWithBrowser = executablePath ? describe : describe.skip;

/** `problems` gathers script errors, breaches of the page's policy, and requests to anywhere but `origin`. */
export async function openPage(origin, options = {}) {
  const browser = await chromium.launch({ executablePath });
  afterTest(() => browser.close());
  const page = await browser.newPage(options);
  // Only a guard against hangs.
  page.setDefaultTimeout(120_000);
  const problems = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on(
    'console',
    (message) => message.text().includes('Content Security') && problems.push(message.text()),
  );
  page.on('request', (request) => request.url().startsWith(origin) || problems.push(request.url()));
  return { page, problems };
}

/** The page's text, once it has loaded and shows `expected`. */
export async function shown(page, expected) {
  await page.locator('main', { hasText: expected }).waitFor();
  await page.waitForFunction(() => !document.querySelector('[aria-busy=true]'));
  return page.locator('main').innerText();
}

export async function startView(project, words = [], env = {}) {
  const view = project.start(['view', '--no-open', ...words], env);
  const url = await until(() => {
    if (/^error/m.test(view.output.stderr)) throw new Error(view.output.stderr);
    return /^(http:\S+)\n/.exec(view.output.stdout)?.[1];
  });
  return { ...view, url, origin: new URL(url).origin };
}

/** Presses Tab until the control with that name has the focus, and then Enter. */
export async function pressByKeyboard(page, name, isFirstOfMany = false) {
  const named = page.getByRole('button', { name }).or(page.getByRole('link', { name }));
  const control = isFirstOfMany ? named.first() : named;
  await control.waitFor();
  for (
    let presses = 0;
    !(await control.evaluate((element) => element === document.activeElement));
    presses++
  ) {
    if (presses > 100) throw new Error(`Tab never reaches ${name}`);
    await page.keyboard.press('Tab');
  }
  await page.keyboard.press('Enter');
}
