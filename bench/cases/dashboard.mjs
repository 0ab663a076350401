// How long the dashboard takes to show a run of 5,000 tasks: in a new tab, from a server that has read nothing yet.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { findChromium } from '../../scripts/test-browser.mjs';
import { CLI } from '../engine/ratchet.mjs';
import { WORLDS } from '../worlds/worlds.mjs';
import { measure, overSeeds, printHeader, printRow, RATCHET, shown } from './measure.mjs';

const VIEWS = {
  overview: ['.explained', '.chart polyline', '.bars a[href*=kind]', '.pair'],
  tasks: ['.pair'],
  failures: ['.bars'],
  versions: ['.diff'],
  proposals: ['.list li'],
};

async function secondsToOpen(browser, address, view) {
  const page = await browser.newPage();
  const began = performance.now();
  await page.goto(`${address}/${view}`);
  const seconds = [];
  for (const part of VIEWS[view]) {
    await page.locator(part).first().waitFor({ state: 'attached' });
    seconds.push((performance.now() - began) / 1000);
  }
  await page.close();
  return { first: seconds[0], whole: seconds.at(-1) };
}

async function secondsToShow(browser, folder, view) {
  const server = spawn(process.execPath, [CLI, 'view', 'long', '--no-open'], { cwd: folder });
  const [address] = await once(server.stdout, 'data');
  const seconds = await secondsToOpen(browser, String(address).trim(), view);
  server.kill();
  return seconds;
}

export async function dashboard({ seeds = 5 }) {
  const executablePath = findChromium();
  if (!executablePath) return;
  let folder;
  const whileRunning = (_, place) => (folder = place);
  const { rollouts } = await measure(
    RATCHET,
    { ...WORLDS.noisy, tasks: 5000 },
    {
      slots: 8,
      seed: 1,
      calls: 20_000,
      id: 'long',
      whileRunning,
    },
  );
  const browser = await chromium.launch({ executablePath });
  const { file, bytes } = JSON.parse(
    execFileSync(process.execPath, [CLI, 'report', 'long', '--json'], { cwd: folder }),
  );
  console.log(`${rollouts} rollouts. The report has ${(bytes / 1e6).toFixed(1)} MB.`);
  printHeader('View', 'Seconds to its first part', 'To all of it', 'In the report');
  for (const view of Object.keys(VIEWS)) {
    const { first, whole } = await overSeeds(seeds, () => secondsToShow(browser, folder, view));
    const report = await overSeeds(seeds, () =>
      secondsToOpen(browser, `${pathToFileURL(file)}#/runs/long`, view),
    );
    printRow(view, shown(first), shown(whole), shown(report.whole));
  }
  await browser.close();
}
