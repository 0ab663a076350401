// The steps of a population that cost nothing: reading it from the ledger, and rating its debates.
import { sum } from 'es-toolkit/math';
import type { RunContext } from '../../../activities/runs/run-context';
import { required } from '../../../core/errors';
import type { Hash } from '../../../core/names';
import { seededRandom } from '../../../core/random';
import { Ledger } from '../../../infra/ledger/ledger';
import { Breeder } from '../breeder';
import type { Transcript } from '../debate/transcript';
import { newsOf } from '../events';
import { promptOf, templateIn } from '../expression';
import { afterDebates, championOf, withFounders, type Change, type Population } from '../generation';
import { byRank } from '../genome';
import { ChronicleReader } from '../infra/chronicle-reader';
import type { Census, PopulationSpec } from '../records';

/** How many founders bring an edited template into a population that exists. */
const FOUNDERS_OF_AN_EDIT = 2;

export function populationSpecOf({ spec }: RunContext): PopulationSpec {
  return required(spec.population, 'population');
}

/** What a breeder draws depends on the seed and on the population, so no later run draws the same ids again. */
export function breederFor(context: RunContext, ...occasion: (string | number)[]): Breeder {
  return new Breeder(
    populationSpecOf(context).breeding,
    seededRandom(context.spec.settings.seed, ...occasion),
  );
}

export async function censusOf(
  { archive }: RunContext,
  { population, events }: Change,
  isRated: boolean,
): Promise<Census> {
  return {
    population: await archive.putValue({ ...population, genomes: byRank(population.genomes) }),
    size: population.genomes.length,
    generation: population.generation,
    isRated,
    events: await archive.putValue(events),
    news: events.flatMap(newsOf),
  };
}

export async function openPopulation(context: RunContext): Promise<Census & { steps: number }> {
  const { archive, spec } = context;
  const { artifact, baseModel, breeding, question } = populationSpecOf(context);
  const chronicle = await new ChronicleReader().read(new Ledger(archive, spec.settings.library));
  const population = chronicle.population();
  const source = await archive.text(required(spec.artifacts[artifact], artifact).source);
  const template = templateIn(source).trimEnd();
  const isEdited =
    question === undefined &&
    ![...chronicle.lives.values()].some(({ promptTemplate }) => promptTemplate === template);
  const founders = Math.max(breeding.size - population.genomes.length, isEdited ? FOUNDERS_OF_AN_EDIT : 0);
  const breeder = breederFor(context, 'founders', chronicle.events.length);
  const change = withFounders(population, breeder, founders, template, baseModel);
  const elders = change.population.genomes.filter(({ id }) => !population.newborn.includes(id));
  const isRated = elders.every(({ debates }) => debates > 0);
  const census = await censusOf(context, change, isRated);
  const lastDebate = chronicle.events.findLast((event) => event.kind === 'debate_end');
  const steps = chronicle.events.filter(
    (event) => ['selection', 'debate_end'].includes(event.kind) && 'run' in event && event.run === spec.id,
  ).length;
  return { ...census, steps, transcript: question === undefined ? lastDebate?.transcript : undefined };
}

export async function rateDebates(
  context: RunContext,
  input: { population: Hash; transcripts: Hash[] },
): Promise<Census> {
  const { archive } = context;
  const hasQuestion = populationSpecOf(context).question !== undefined;
  const transcripts = await Promise.all(input.transcripts.map((hash) => archive.value<Transcript>(hash)));
  const before = await archive.value<Population>(input.population);
  // Nothing says whether the answer to a single question was right, so it moves nobody's fitness.
  const { population, events } = afterDebates(before, transcripts, !hasQuestion);
  const hashOf = (debate: string): Hash | undefined =>
    input.transcripts[transcripts.findIndex(({ id }) => id === debate)];
  const linked = events.map((event) =>
    event.kind === 'debate_end' ? { ...event, transcript: hashOf(event.debate) } : event,
  );
  const census = await censusOf(context, { population, events: linked }, true);
  const turns = transcripts.flatMap((transcript) => transcript.turns);
  const failures = turns.flatMap(({ failure }) => failure ?? []);
  census.faults = { turns: turns.length, failed: failures.length, last: failures.at(-1) };
  const champion = championOf(population);
  if (hasQuestion || champion === undefined) return { ...census, transcript: input.transcripts[0] };

  const rated = population.genomes.filter(({ debates }) => debates > 0);
  const { id, fitness } = champion;
  const meanFitness = sum(rated.map((genome) => genome.fitness)) / rated.length;
  census.news.push({
    type: 'genesis:generation_complete',
    generation: population.generation,
    debates: transcripts.length,
    champion: id,
    fitness,
    meanFitness,
  });
  const lost = transcripts.findIndex(({ seats }) => seats.some(({ score = 1 }) => score < 1));
  return {
    ...census,
    champion: { id, fitness, prompt: await archive.putBlob(promptOf(champion)) },
    transcript: input.transcripts[Math.max(0, lost)],
  };
}
