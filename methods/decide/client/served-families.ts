// The families that a server offers. Their configs, and so their hidden scenarios, are its operator's.
import { checkConfig, readConfigFile } from '../../../client/config/load-config';
import { planRun } from '../../../client/planning/plan-run';
import { InputError } from '../../../core/errors';
import { smallestConfirmableGain } from '../../../core/statistics/confirmation';
import { alphaOfLevel } from '../../../core/statistics/looks';
import { counted } from '../../../core/text';
import { setting } from '../../../infra/host/settings';
import { openKeyring } from '../../../infra/keys/keyring';
import { Archive } from '../../../infra/store/archive';
import { MemoryStore } from '../../../infra/store/memory-store';

/** The config file of each family, by its name. Whatever would make a promotion's proof worthless is refused here. */
export async function servedFamilies(
  paths: readonly string[],
  hasTokens: boolean,
): Promise<Map<string, string>> {
  const families = new Map<string, string>();
  if (paths.length === 0) return families;
  if (!hasTokens)
    throw new InputError(
      '--decisions needs tokens, to tell a promoter from a trainer. Set RATCHET_TOKENS or RATCHET_TOKENS_FILE.',
    );
  await openKeyring('receipts', { create: false });

  for (const path of paths) {
    const loaded = checkConfig(await readConfigFile(path));
    if (loaded.config.method !== 'decide')
      throw loaded.errorAt('method', '--decisions takes a config with "method: decide"');
    const nowhere = { archive: new Archive(new MemoryStore(), 'local'), home: '' };
    const { spec, sizes } = await planRun(nowhere, loaded, { request: { job: 'benchmark' } });
    if (smallestConfirmableGain(sizes.test, alphaOfLevel(1)) === undefined)
      throw loaded.errorAt(
        'data',
        `no challenger could win on ${counted(sizes.test, 'hidden scenario')}. Give at least 5 distinct ones.`,
      );
    if (spec.sandbox && setting('RATCHET_SANDBOX') === 'process')
      throw new InputError(`${path} runs commands for callers, and RATCHET_SANDBOX=process is no boundary`);
    if (families.has(spec.settings.library))
      throw loaded.errorAt('library', `${spec.settings.library} is served twice`);
    families.set(spec.settings.library, loaded.file ?? path);
  }
  return families;
}
