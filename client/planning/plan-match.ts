// A run that has to match another model: where it starts, and whom its sealed test calls.
import { mapValues, mapValuesAsync, own } from '../../core/collections';
import { required } from '../../core/errors';
import { EMPTY_LIBRARY, type LibraryState } from '../../core/ledger/library';
import type { AgentSpec, ArtifactSpec, Match } from '../../core/run/spec';
import { Ledger } from '../../infra/ledger/ledger';
import type { Archive } from '../../infra/store/archive';
import type { LoadedConfig } from '../config/load-config';
import { isModel, planModel } from './plan-model';
import { planTools } from './plan-tools';

/** A usual request, by which two models' prices are compared before either has been called. */
const TYPICAL_TOKENS = { input: 1000, output: 100 };

/** The first model's library, which is empty if there is no `match`. */
export async function firstLibraryOf(
  { config, errorAt }: LoadedConfig,
  { archive, name }: Ledger,
): Promise<LibraryState> {
  if (config.match === undefined) return EMPTY_LIBRARY;
  if (config.match.library === name)
    throw errorAt(
      'match.library',
      "is this run's own. A prompt for another model needs a library of its own.",
    );
  if (!isModel(config.agent)) throw errorAt('match', 'needs an agent that is a model');
  return new Ledger(archive, config.match.library).state();
}

/** The first model's `stable` takes the place of each file. */
export function startingFromStable(
  artifacts: Record<string, ArtifactSpec>,
  { stable }: LibraryState,
  { archive, staging }: Record<'archive' | 'staging', Archive>,
): Promise<Record<string, ArtifactSpec>> {
  return mapValuesAsync(artifacts, async (artifact, id) => {
    const blob = own(stable, id)?.blob;
    return blob === undefined
      ? artifact
      : { ...artifact, source: await staging.putBlob(await archive.blob(blob)) };
  });
}

export async function planMatch(
  loaded: LoadedConfig,
  agent: AgentSpec | undefined,
  artifacts: Record<string, ArtifactSpec>,
): Promise<{ baseline: AgentSpec; match: Match }> {
  const { agent: first, library, margin } = required(loaded.config.match, 'match');
  const { tools, functions } = await planTools({ ...loaded, config: { ...loaded.config, agent: first } });
  const baseline = { ...(await planModel(loaded, 'agent', first, 'match.agent')), tools, functions };
  const { dollarsFor } = await import('../../infra/models/prices.js');
  const [dear, cheap] = [baseline, agent].map((each) =>
    each?.kind === 'model' ? dollarsFor(each, TYPICAL_TOKENS) : undefined,
  );
  const head = mapValues(artifacts, ({ source }) => ({ version: 1, blob: source, contract: 1 }));
  return { baseline, match: { library, margin, baseline: head, dearer: dear && cheap ? dear / cheap : 1 } };
}
