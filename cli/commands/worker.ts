import { environmentOf } from '../../client/environment';
import { isEmbedded } from '../../client/runs/session';
import { InputError } from '../../core/errors';
import { runClusterWorker, type ClusterWorkerOptions } from '../../workers/cluster-worker';
import { EXIT } from '../exit-codes';
import { interruptSignal } from '../interrupts';
import { say } from '../output/terminal';

export async function worker({
  role,
  slots,
}: Pick<ClusterWorkerOptions, 'role'> & { slots?: number }): Promise<number> {
  if (isEmbedded())
    throw new InputError(
      'a worker serves a cluster: set TEMPORAL_ADDRESS. Without one, "ratchet run" starts its own.',
    );
  if (slots !== undefined && !(Number.isInteger(slots) && slots > 0))
    throw new InputError('--slots must be a whole number above 0');
  if (slots !== undefined && role === 'control')
    throw new InputError('--slots is for rollouts, which a control worker does not take');
  await runClusterWorker({
    role,
    slots: slots ?? 8,
    store: environmentOf({}).store,
    onReady: (address) => say(`Worker ready (${role}) at ${address}`),
    signal: interruptSignal(),
  });
  return EXIT.done;
}
