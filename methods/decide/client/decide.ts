import { resolve } from 'node:path';
import { InputError } from '../../../core/errors';
import { simulationsSchema } from '../config';
import { decisionOf, type Decision } from '../decision';
import { UNTRAINED } from '../policy';
import { search, SIMULATIONS } from '../puct';
import { citedReceipts, missingPhases, type ScenarioInput } from '../scenario';
import { checkScenario, readScenarios, type ScenarioFile } from './scenario-files';

export interface DecideOptions {
  /** 1 to 4096. Default: the config's `decide.simulations`, or 128. */
  simulations?: number;
  /** Mixes seeded noise into the first move's priors. Without it there is no chance in a search. */
  seed?: number;
}

/** A scenario, or the path of its file. Only in a file does a bare `trace://` reference count as evidence. */
export type ScenarioSource = ScenarioInput | string;

export async function oneScenario(source: ScenarioSource, warnings: string[]): Promise<ScenarioFile> {
  if (typeof source !== 'string')
    return checkScenario({ value: source, locate: () => 'scenario' }, 'scenario', false);
  const [first, ...others] = await readScenarios(resolve(source), warnings);
  if (first && others.length === 0) return first;
  throw new InputError(`${source} has ${others.length + 1} scenarios, and a decision takes one`);
}

export function checkDecideOptions({ simulations = 1, seed = 0 }: DecideOptions): void {
  if (!simulationsSchema.safeParse(simulations).success)
    throw new InputError(`simulations must be a whole number from 1 to ${SIMULATIONS.most}`);
  if (!Number.isSafeInteger(seed)) throw new InputError('seed must be a whole number');
}

export function requireEveryPhase({ scenario, errorAt }: ScenarioFile): void {
  const missing = missingPhases(scenario);
  if (missing.length > 0)
    throw errorAt(['moves'], `has no ${missing.join(' or ')} move, and no config has actors to supply one`);
}

/** Searches one scenario with the untrained policy, in this process. It stores nothing. */
export async function decide(source: ScenarioSource, options: DecideOptions = {}): Promise<Decision> {
  checkDecideOptions(options);
  const warnings: string[] = [];
  const file = await oneScenario(source, warnings);
  const { scenario, errorAt } = file;
  requireEveryPhase(file);
  const index = scenario.moves.findIndex((move) => move.checks.length + citedReceipts(move).length > 0);
  if (index >= 0)
    throw errorAt(
      ['moves', index],
      'has a check or a receipt, which takes a config with "method: decide" (--config)',
    );
  const { simulations = SIMULATIONS.usual, seed } = options;
  const found = search(scenario, UNTRAINED, { simulations, noise: seed?.toString() });
  return decisionOf(scenario, found, warnings);
}
