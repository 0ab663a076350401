/** A SHA-256 digest in hex. It names a blob in the store. */
export type Hash = string;

export const DEFAULT_TENANT = 'default';

/** Run ids, library names and artifact ids all end up in store keys and workflow ids. */
export const NAME_PATTERN = /^(?!__proto__$)[A-Za-z0-9_][A-Za-z0-9_.-]{0,79}$/;
export const NAME_RULE = 'use up to 80 letters, digits, "_", "-" and ".", and don\'t begin with "." or "-"';

export interface RunRef {
  tenant: string;
  id: string;
}

export interface LibraryRef {
  tenant: string;
  name: string;
}

/** Raised in each release whose workflows differ from the last one's. The first release's queue had no number. */
const WORKFLOWS_VERSION = 2;
export const CONTROL_QUEUES = 'ratchet-control';
export const CONTROL_QUEUE = `${CONTROL_QUEUES}-${WORKFLOWS_VERSION}`;

export function isOutdatedQueue(queue: string): boolean {
  const match = new RegExp(`^${CONTROL_QUEUES}(?:-(\\d+))?$`).exec(queue);
  return match !== null && Number(match[1] ?? 1) < WORKFLOWS_VERSION;
}

export const SHARED_ROLLOUT_QUEUE = 'ratchet-rollouts';

/** An embedded run's own queue, served only by processes that hold its keys. */
export function embeddedRolloutQueue(run: RunRef): string {
  return `${SHARED_ROLLOUT_QUEUE}/${run.tenant}/${run.id}`;
}

export function runWorkflowId(run: RunRef): string {
  return `${run.tenant}/runs/${run.id}`;
}

/**
 * What a step's calls are journalled under, if it must find them after its run has started again and has other payers.
 * Stored journals hold these names: the first release used the step's payer, with the name that `child` had then.
 */
export function stepName(run: RunRef, child: string, step: number): string {
  return `${runWorkflowId(run)}/${child}/${step}`;
}

/** The id of the run whose step has that name. */
export function runOfPayer(payer: string): string {
  return payer.split('/')[2] ?? '';
}

export function mergeWorkflowId(library: LibraryRef): string {
  return `${library.tenant}/libraries/${library.name}`;
}

export function shortHash(hash: Hash): string {
  return hash.slice(0, 12);
}
