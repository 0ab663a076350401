// How long the dashboard takes to show a run of 100,000 rollouts: in a new tab, from a server that has read nothing yet.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chromium } from 'playwright-core';
import { findChromium } from '../../scripts/test-browser.mjs';
import { CLI } from '../engine/ratchet.mjs';
import { WORLDS } from '../worlds/worlds.mjs';
import { measure, overSeeds, printHeader, printRow, RATCHET, shown } from './measure.mjs';

const VIEWS = { overview: '.chart polyline', versions: '.diff', tasks: '.pair', proposals: '.list li' };

async function secondsToShow(browser, folder, view) {
  const server = spawn(process.execPath, [CLI, 'view', 'long', '--no-open'], { cwd: folder });
  const [address] = await once(server.stdout, 'data');
  const page = await browser.newPage();
  const began = performance.now();
  await page.goto(`${String(address).trim()}/${view}`);
  await page.locator(VIEWS[view]).first().waitFor({ state: 'attached' });
  const seconds = (performance.now() - began) / 1000;
  await page.close();
  server.kill();
  return { seconds };
}

export async function dashboard({ seeds = 5 }) {
  const executablePath = findChromium();
  if (!executablePath) return;
  let folder;
  const whileRunning = (_, place) => (folder = place);
  const { rollouts } = await measure(RATCHET, WORLDS.noisy, {
    slots: 8,
    seed: 1,
    calls: 106_000,
    id: 'long',
    whileRunning,
  });
  const browser = await chromium.launch({ executablePath });
  printHeader('Rollouts', 'View', 'Seconds to show it');
  for (const view of Object.keys(VIEWS))
    printRow(
      rollouts,
      view,
      shown((await overSeeds(seeds, () => secondsToShow(browser, folder, view))).seconds),
    );
  await browser.close();
}
