import { setTimeout as sleep } from 'node:timers/promises';

/** The limit only ends a test that would hang. */
export async function until(isMet, limitMs = 120_000) {
  const deadline = Date.now() + limitMs;
  while (true) {
    const value = await isMet();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${isMet}`);
    await sleep(25);
  }
}

/** A promise that a test settles by hand, to hold a mock's reply back. */
export function latch() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { opened, open };
}
