import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const ON_MACOS = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

/** The browser for the dashboard's tests; empty if there is none. In CI that is a failure. */
export function findChromium() {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const onPath = NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = process.env.RATCHET_TEST_CHROMIUM || [...onPath, ON_MACOS].find(existsSync);
  if (found) return found;
  console.error(
    `${process.env.CI ? 'Cannot run' : 'SKIPPING'} the dashboard's tests: no Chromium or Chrome is installed.`,
  );
  return process.env.CI ? process.exit(1) : '';
}
