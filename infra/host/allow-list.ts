import { existsSync, realpathSync } from 'node:fs';
import { resolve, sep } from 'node:path';
import type { SandboxConfig } from '../../core/config/sandbox';
import { AccessError, InputError } from '../../core/errors';
import { listSetting, setting } from './settings';

/** What a run's config may make a worker call or load. A submitted config must not send the fleet's keys elsewhere. */
export class AllowList {
  /** Undefined allows everything. */
  private readonly origins: string[] | undefined;
  readonly folders: string[] | undefined;

  /** An embedded worker runs its own user's config, so it allows all unless told otherwise. */
  constructor(readonly embedded: boolean) {
    const read = (name: string): string[] | undefined => {
      const entries = listSetting(name);
      return embedded && entries.length === 0 ? undefined : entries;
    };
    this.origins = read('RATCHET_ALLOW_HTTP')?.map((entry) => {
      if (/^https?:\/\//.test(entry) && URL.canParse(entry)) return new URL(entry).origin;
      throw new InputError(
        `RATCHET_ALLOW_HTTP has "${entry}", which is not an origin such as https://hooks.example.com`,
      );
    });
    this.folders = read('RATCHET_ALLOW_MODULES')?.map((folder) => {
      if (existsSync(folder)) return realpathSync(folder);
      throw new InputError(`RATCHET_ALLOW_MODULES has "${folder}", which does not exist`);
    });
  }

  assertUrl(url: string): void {
    const { origin } = new URL(url);
    if (this.origins?.includes(origin) === false)
      throw new AccessError(`${origin} is not in this worker's RATCHET_ALLOW_HTTP`);
  }

  /** The worker's other variables, such as the store's key, are not a config's to send anywhere. */
  assertSecret(name: string): void {
    if (!this.embedded && !name.startsWith('RATCHET_SECRET_'))
      throw new AccessError(
        `on a cluster a config may name only variables that begin with RATCHET_SECRET_, and not ${name}`,
      );
  }

  get allowsNetwork(): boolean {
    return (setting('RATCHET_ALLOW_NETWORK') ?? String(this.embedded)) === 'true';
  }

  assertSandbox({ network, passEnv = [] }: SandboxConfig): void {
    if (network && !this.allowsNetwork)
      throw new AccessError('sandbox.network needs RATCHET_ALLOW_NETWORK=true on this worker');
    for (const name of passEnv) this.assertSecret(name);
  }

  assertModule(path: string): void {
    const real = existsSync(path) ? realpathSync(path) : resolve(path);
    if (
      this.folders?.some((folder) => real.startsWith(folder.endsWith(sep) ? folder : folder + sep)) === false
    ) {
      throw new AccessError(`${path} is not in this worker's RATCHET_ALLOW_MODULES`);
    }
  }
}
