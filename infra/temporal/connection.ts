import { Client, Connection } from '@temporalio/client';
import { messageOf, OperationError } from '../../core/errors';

export interface TemporalTarget {
  address: string;
  namespace: string;
}

/** The cluster that the environment names. */
export function clusterTarget(): TemporalTarget {
  const { TEMPORAL_ADDRESS: address = '127.0.0.1:7233', TEMPORAL_NAMESPACE: namespace = 'default' } =
    process.env;
  return { address, namespace };
}

export async function connectClient({ address, namespace }: TemporalTarget): Promise<Client> {
  try {
    return new Client({ connection: await Connection.connect({ address }), namespace });
  } catch (error) {
    throw new OperationError(`Temporal at ${address} could not be reached: ${messageOf(error)}`);
  }
}
