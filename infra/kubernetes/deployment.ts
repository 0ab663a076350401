// The size of one Deployment, from a pod in its namespace.
import { readFileSync } from 'node:fs';
import { Agent, request } from 'undici';
import { z } from 'zod';
import { InputError, messageOf, OutageError } from '../../core/errors';
import { setting } from '../host/settings';

const ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';
const TIMEOUT_MS = 10_000;
const scaleSchema = z.object({ spec: z.object({ replicas: z.int().default(0) }) });

function ofAccount(name: string): string {
  try {
    return readFileSync(`${ACCOUNT}/${name}`, 'utf8').trim();
  } catch (error) {
    throw new InputError(`scaling a Deployment needs a pod's service account: ${messageOf(error)}`);
  }
}

export class Deployment {
  private readonly url: string;
  private readonly dispatcher = new Agent({ connect: { ca: ofAccount('ca.crt') } });

  constructor(name: string) {
    const host = setting('KUBERNETES_SERVICE_HOST') ?? 'kubernetes.default.svc';
    const origin = `https://${host.includes(':') ? `[${host}]` : host}:${setting('KUBERNETES_SERVICE_PORT') ?? 443}`;
    this.url = `${origin}/apis/apps/v1/namespaces/${ofAccount('namespace')}/deployments/${encodeURIComponent(name)}/scale`;
  }

  replicas(): Promise<number> {
    return this.ask('GET');
  }

  scale(replicas: number): Promise<number> {
    return this.ask('PATCH', JSON.stringify({ spec: { replicas } }));
  }

  /** The token is read each time, since the kubelet replaces it. */
  private async ask(method: 'GET' | 'PATCH', body?: string): Promise<number> {
    const reply = await request(this.url, {
      method,
      body,
      headers: {
        authorization: `Bearer ${ofAccount('token')}`,
        'content-type': 'application/merge-patch+json',
      },
      dispatcher: this.dispatcher,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (reply.statusCode !== 200)
      throw new OutageError(`Kubernetes answered ${reply.statusCode}: ${await reply.body.text()}`);
    return scaleSchema.parse(await reply.body.json()).spec.replicas;
  }
}
