// A workflow that outlived its store is ahead of the backup: it would number its records past the restored ones, and
// name blobs that are gone. So none may be left when a store is restored. New ones start from the store.
import { InputError, messageOf } from '../../core/errors';
import { CONTROL_QUEUES } from '../../core/names';
import { readFleet } from '../../infra/fleet/presence';
import { setTemporalDataAside } from '../../infra/temporal/embedded-server';
import type { Site } from '../environment';
import { isEmbedded } from '../runs/session';

const OPEN_WORKFLOWS = `TaskQueue STARTS_WITH '${CONTROL_QUEUES}' AND ExecutionStatus='Running'`;

export async function clearWorkflows({ home, store, say }: Site): Promise<void> {
  if ((await readFleet(store)).workers > 0)
    throw new InputError(
      'workers are using this store. Stop them and the API, restore, and start them again.',
    );
  if (!isEmbedded()) return refuseOpenWorkflows(say);
  const aside = await setTemporalDataAside(home);
  if (aside) say(`The home's Temporal data don't belong to this backup, so they were moved to ${aside}.`);
}

/** A cluster's workflows aren't ours to end. Nor must a restore wait for its Temporal to be back. */
async function refuseOpenWorkflows(say: Site['say']): Promise<void> {
  const cure = `Use a new namespace, or end them: temporal workflow terminate --query "${OPEN_WORKFLOWS}"`;
  const { clusterTarget, connectClient } = await import('../../infra/temporal/connection.js');
  const target = clusterTarget();
  let open: number;
  try {
    const client = await connectClient(target);
    open = (await client.workflow.count(OPEN_WORKFLOWS).finally(() => client.connection.close())).count;
  } catch (error) {
    return say(`Workflows of the old store could not be looked for (${messageOf(error)}). ${cure}`);
  }
  if (open > 0)
    throw new InputError(`namespace ${target.namespace} still runs workflows of the old store. ${cure}`);
}
