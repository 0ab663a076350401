import { templateColumns } from '../../core/artifacts/template';
import { breedingSchema } from '../../core/config/population';
import { required } from '../../core/errors';
import { promptOf } from '../../core/population/expression';
import type { PopulationSettings } from '../../core/population/messages';
import type { Roles } from '../../core/run/roles';
import type { ModelSpec, PopulationSpec } from '../../core/run/spec';
import { ChronicleReader } from '../../infra/ledger/chronicle-reader';
import type { Ledger } from '../../infra/ledger/ledger';
import { theOneArtifact } from './plan-artifacts';
import type { RolePlanning } from './plan-command';
import { borrowedModel, isModel, planModel, planProposer, planRoles } from './plan-roles';

const DEFAULT_DEBATERS = 3;
const DEBATES_PER_GENOME = 6;
const DEFAULT_PROMPT_MUTATION_RATE = 0.2;

/** The roles of `method: population`. Its agent is every debater, each with its own genome as the prompt. */
export async function planPopulation(
  planning: RolePlanning,
  ledger: Ledger,
  evolves: boolean,
): Promise<Roles> {
  const { loaded, uploads } = planning;
  const { population, debate, question, agent, proposer } = loaded.config;
  const [artifact, { source }] = theOneArtifact(planning, "the genomes' first prompt template");
  if (templateColumns(await uploads.text(source)).length > 0)
    throw loaded.errorAt(
      `artifacts.${artifact}`,
      "a genome's prompt is a system prompt, and can't have {{placeholders}}",
    );
  if (population.models.length > 0 && !isModel(agent))
    throw loaded.errorAt('population.models', 'needs an agent that is a model');

  const { promptMutationRate = (proposer ?? borrowedModel(loaded)) ? DEFAULT_PROMPT_MUTATION_RATE : 0 } =
    population;
  if (proposer && promptMutationRate === 0)
    throw loaded.errorAt('proposer', 'has no effect with "promptMutationRate: 0"');
  const breeds = evolves && question === undefined && population.compare === undefined;
  const roles = await planRoles(planning, false);
  const models: Record<string, ModelSpec> = {};
  if (isModel(agent))
    for (const model of population.models)
      models[model] = await planModel(loaded, 'agent', {
        ...agent,
        model,
        price: model === agent.model ? agent.price : undefined,
      });
  const settings = await settingsFor(planning, ledger, promptMutationRate);
  const spec: PopulationSpec = {
    artifact,
    debate: { ...debate, calls: settings.debateCalls },
    question,
    promptMutationRate,
    models,
    breeding: breedingSchema.strip().parse(population),
    baseModel: isModel(agent) ? agent.model : 'hook',
    settings,
  };
  return {
    ...roles,
    scorer: question === undefined && population.wins === 'scorer' ? roles.scorer : undefined,
    proposer: breeds && promptMutationRate > 0 ? await planProposer(planning) : undefined,
    population: spec,
  };
}

async function settingsFor(
  { loaded, uploads }: RolePlanning,
  ledger: Ledger,
  promptMutationRate: number,
): Promise<PopulationSettings> {
  const { population, debate, question, budget, agent } = loaded.config;
  const debateCalls =
    question === undefined ? debate.calls : Math.min(debate.calls, budget.calls ?? Infinity);
  const { size, compare, debaters = Math.min(size, DEFAULT_DEBATERS) } = population;
  if (debaters > size) throw loaded.errorAt('population.debaters', `the population has only ${size} genomes`);
  if (debateCalls < debaters)
    throw loaded.errorAt(
      debateCalls < debate.calls ? 'budget.calls' : 'debate.calls',
      `the openings alone take ${debaters}`,
    );
  if (population.keep * size > size - 0.5)
    throw loaded.errorAt('population.keep', 'leaves no place for a child');
  const lives = compare && (await new ChronicleReader().read(ledger)).lives;
  const promptFor = (id: string): Promise<string> => {
    if (!lives?.has(id))
      throw loaded.errorAt('population.compare', `library ${ledger.name} has no genome "${id}"`);
    const genome = required(lives.get(id), 'genome');
    if (isModel(agent) && ![agent.model, ...population.models].includes(genome.baseModel))
      throw loaded.errorAt('population.models', `must have ${genome.baseModel}, the base model of ${id}`);
    return uploads.putBlob(promptOf(genome));
  };
  return {
    generations: question === undefined ? population.generations : 1,
    debates: population.debates ?? Math.min(500, Math.ceil((DEBATES_PER_GENOME * size) / debaters)),
    debaters,
    debateCalls,
    mutations: promptMutationRate > 0 ? size : 0,
    hasQuestion: question !== undefined,
    compare: compare && [await promptFor(compare[0]), await promptFor(compare[1])],
  };
}
