// Finds out which sandboxes the tests can use on this machine, and makes their images.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { root } from './prepare-checkout.mjs';

const succeeds = (program, ...args) => spawnSync(program, args, { stdio: 'ignore' }).status === 0;

function whyNoDocker() {
  if (!succeeds('docker', 'info')) return 'no Docker engine answers';
  const images = [
    ['ratchet-test/shell'],
    ['ratchet-test/node', 'node', 'npm'],
    ['ratchet-test/python', 'python', 'pip'],
  ];
  const made = images.every(
    (args) =>
      succeeds('docker', 'image', 'inspect', args[0]) ||
      succeeds(join(root, 'scripts/rig/import-image'), ...args),
  );
  return made ? undefined : "the test images need Debian's busybox-static and python3-pytest";
}

function whyNoBubblewrap() {
  if (!succeeds('bwrap', '--unshare-all', '--ro-bind', '/', '/', 'true'))
    return 'bwrap is missing or may not make namespaces';
  return succeeds('/usr/bin/python3', '-c', 'import pytest')
    ? undefined
    : "they need the system's python3 with pytest";
}

/** The back ends to test. In CI a missing one is a failure. */
export function availableSandboxes() {
  const missing = Object.entries({ docker: whyNoDocker(), bubblewrap: whyNoBubblewrap() });
  for (const [backend, reason] of missing.filter(([, reason]) => reason)) {
    console.error(`${process.env.CI ? 'Cannot run' : 'SKIPPING'} the ${backend} sandbox tests: ${reason}.`);
    if (process.env.CI) process.exit(1);
  }
  return ['process', ...missing.filter(([, reason]) => !reason).map(([backend]) => backend)];
}
