import { InputError } from '../../core/errors';
import { setting } from '../../infra/host/settings';

/** A token reaches one tenant, and the local store must not be mistaken for the cluster's. */
export function requireDirectAccess(command: 'backup' | 'restore'): void {
  if (setting('RATCHET_URL') === undefined) return;
  throw new InputError(
    `"${command}" needs the store itself, which the API does not give. Unset RATCHET_URL, and set RATCHET_STORE and the store's credentials.`,
  );
}
