import { readFileSync } from 'node:fs';
import { Client, Connection, type TLSConfig } from '@temporalio/client';
import { InputError, messageOf, OperationError } from '../../core/errors';
import { readSecret, redacted } from '../host/secrets';
import { setting } from '../host/settings';

export interface TemporalTarget {
  address: string;
  namespace: string;
  tls?: TLSConfig | false;
  apiKey?: string;
}

function pem(name: string): Buffer | undefined {
  const [path, data] = [setting(`TEMPORAL_TLS_${name}_PATH`), setting(`TEMPORAL_TLS_${name}_DATA`)];
  try {
    return path === undefined ? (data === undefined ? undefined : Buffer.from(data)) : readFileSync(path);
  } catch (error) {
    throw new InputError(`TEMPORAL_TLS_${name}_PATH can't be read: ${messageOf(error)}`);
  }
}

/** The cluster that Temporal's usual variables name. A key or any TLS setting turns TLS on. */
export function clusterTarget(): TemporalTarget {
  const apiKey = readSecret('TEMPORAL_API_KEY');
  const crt = pem('CLIENT_CERT');
  const key = pem('CLIENT_KEY');
  if ((crt === undefined) !== (key === undefined))
    throw new InputError("Temporal's client certificate and its key must be set together");
  const tls = {
    clientCertPair: crt && key && { crt, key },
    serverRootCACertificate: pem('SERVER_CA_CERT'),
    serverNameOverride: setting('TEMPORAL_TLS_SERVER_NAME'),
  };
  const asked = setting('TEMPORAL_TLS')?.toLowerCase();
  if (asked !== undefined && !['true', '1', 'false', '0'].includes(asked))
    throw new InputError('TEMPORAL_TLS must be true or false');
  const usesTls =
    asked === undefined ? [apiKey, ...Object.values(tls)].some(Boolean) : ['true', '1'].includes(asked);
  return {
    address: setting('TEMPORAL_ADDRESS') ?? '127.0.0.1:7233',
    namespace: setting('TEMPORAL_NAMESPACE') ?? 'default',
    tls: usesTls && tls,
    apiKey,
  };
}

export async function connectClient({ namespace, ...options }: TemporalTarget): Promise<Client> {
  try {
    return new Client({
      connection: await Connection.connect({ ...options, metadata: { 'temporal-namespace': namespace } }),
      namespace,
    });
  } catch (error) {
    throw new OperationError(
      redacted(`Temporal at ${options.address} could not be reached: ${messageOf(error)}`),
    );
  }
}

export function isReachable(client: Client): Promise<boolean> {
  return client
    .withDeadline(Date.now() + 2000, () => client.workflowService.getSystemInfo({}))
    .then(
      () => true,
      () => false,
    );
}
