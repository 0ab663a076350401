import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

const AVAILABLE = (process.env.RATCHET_TEST_SANDBOXES ?? 'process').split(',');

/** `npm test` says why it skips a back end. */
export function describeWith(backend) {
  return AVAILABLE.includes(backend) ? describe : describe.skip;
}

/** The ids of the containers that a process owns, running or not. */
export function containersOf(pid) {
  const listing = execFileSync('docker', ['ps', '--all', '--format', '{{.ID}} {{.Label "ratchet.owner"}}'], {
    encoding: 'utf8',
  });
  return listing
    .split('\n')
    .filter((line) => line.includes(`"pid":${pid},`))
    .map((line) => line.split(' ')[0]);
}

/** Whether any process on this machine has `word` in its command line. A container's show here too. */
export function isRunning(word) {
  return readdirSync('/proc').some((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0').includes(word);
    } catch {
      return false;
    }
  });
}
