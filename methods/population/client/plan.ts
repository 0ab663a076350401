import { theOneArtifact } from '../../../client/planning/plan-artifacts';
import {
  noTasks,
  startOf,
  warnOfIdleGoal,
  type MethodOptions,
  type MethodPlan,
  type MethodPlanning,
} from '../../../client/planning/plan-method';
import { borrowedModel, isModel, planModel } from '../../../client/planning/plan-model';
import { planProposer, planRoles } from '../../../client/planning/plan-roles';
import { templateColumns } from '../../../core/artifacts/template';
import type { ModelSpec, Roles } from '../../../core/run/spec';
import { breedingSchema } from '../config';
import { promptOf } from '../expression';
import { ChronicleReader } from '../infra/chronicle-reader';
import type { PopulationSettings, PopulationSpec } from '../records';

const DEFAULT_DEBATERS = 3;
const DEBATES_PER_GENOME = 6;
const DEFAULT_PROMPT_MUTATION_RATE = 0.2;

export async function planPopulation(planning: MethodPlanning, options: MethodOptions): Promise<MethodPlan> {
  const { config, errorAt } = planning.loaded;
  const { evaluation, from } = options;
  const hasQuestion = config.question !== undefined;
  if (from !== undefined)
    throw errorAt(
      'method',
      'a population goes on from its ledger, so --from has no meaning. Another library starts afresh.',
    );
  if (evaluation && (hasQuestion || config.population.wins === 'votes'))
    throw errorAt('method', '"eval" needs a scorer, and here votes decide');
  if (evaluation?.split === 'validation' && config.data.split?.validation === 0)
    throw errorAt(
      'method',
      'a population has no validation split unless data.split gives it one. Use --split train.',
    );
  const roles = await planDebaters(planning, evaluation === undefined);
  const { settings, promptMutationRate, models } = roles.population;
  if (promptMutationRate === 0 || roles.proposer?.kind === 'examples') warnOfIdleGoal(planning);
  return {
    roles,
    settings: { population: settings },
    from: startOf(options),
    scoring: { parts: Object.values(models) },
    // One debate leaves out the roles that a sandbox may be meant for.
    ...(hasQuestion && { data: noTasks(planning), isSmall: true, idleKeys: ['sandbox', 'mount'] }),
  };
}

/** The agent is every debater, each with its own genome as the prompt. */
async function planDebaters(
  planning: MethodPlanning,
  evolves: boolean,
): Promise<Roles & { population: PopulationSpec }> {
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
  const settings = await settingsFor(planning, promptMutationRate);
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
  { loaded, uploads, ledger }: MethodPlanning,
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
    const genome = lives?.get(id);
    if (!genome) throw loaded.errorAt('population.compare', `library ${ledger.name} has no genome "${id}"`);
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
