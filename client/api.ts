// What can be done both with direct access to the store and through the HTTP API.
import { resolve } from 'node:path';
import { InputError } from '../core/errors';
import { readSecret } from '../infra/host/secrets';
import { setting } from '../infra/host/settings';
import type { RatchetApi } from './api-types';
import type { RatchetOptions } from './environment';
import { Ratchet } from './ratchet';

export interface ConnectOptions extends RatchetOptions {
  /** The API's address and token. Default: `RATCHET_URL` and `RATCHET_TOKEN`. */
  url?: string;
  token?: string;
}

/** Through the API if there is a URL, and otherwise directly. */
export async function connect(options: ConnectOptions = {}): Promise<RatchetApi> {
  const url = options.url ?? setting('RATCHET_URL');
  if (url === undefined) {
    if (options.token !== undefined) throw new InputError('a token is for the API: give its url too');
    return new Ratchet(options);
  }
  if ((options.tenant ?? setting('RATCHET_TENANT') ?? options.store) !== undefined)
    throw new InputError(
      'through the API, the token decides the tenant and the server its store. Set neither.',
    );
  const { ApiConnection } = await import('./remote/api-connection.js');
  const { remoteRatchet } = await import('./remote/remote-ratchet.js');
  return remoteRatchet(
    new ApiConnection(url, options.token ?? readSecret('RATCHET_TOKEN')),
    resolve(options.home ?? setting('RATCHET_HOME') ?? '.ratchet'),
  );
}
