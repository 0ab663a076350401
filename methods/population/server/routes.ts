// Populations, with the fields, defaults and maxima that Aragora Genesis publishes.
import { sum } from 'es-toolkit/math';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { Tenants } from '../../../client/tenancy/tenants';
import { NotFoundError } from '../../../core/errors';
import { HttpError } from '../../../server/errors';
import { route, type Route } from '../../../server/route';
import type { Chronicle, DebateNode, Life, Relative } from '../chronicle';
import { GenesisLedger } from '../client/genesis-ledger';
import { GENESIS_KINDS } from '../events';

/** Twice the largest population that a run keeps. */
const MOST_LISTED = 1000;

/** A larger value is taken as the maximum. */
function bounded(usual: number, most: number, least = 1): z.ZodType<number> {
  return z
    .string()
    .regex(/^\d+$/, 'must be a whole number')
    .transform(Number)
    .refine((value) => value >= least, `must be at least ${least}`)
    .transform((value) => Math.min(value, most))
    .default(usual);
}

function read<Shape extends z.ZodRawShape>(
  path: string,
  summary: string,
  shape: Shape,
  answer: (
    chronicle: Chronicle,
    call: { id: string; library: string; input: z.output<z.ZodObject<Shape>> },
  ) => unknown,
): Route {
  return route({
    method: 'GET',
    root: '/api/genesis',
    path,
    summary,
    roles: ['operator', 'promoter', 'auditor'],
    input: z.strictObject({ library: z.string().optional(), ...shape }) as z.ZodType<
      z.output<z.ZodObject<Shape>> & { library?: string }
    >,
    async handle({ ratchet, tenants, caller, id, input }) {
      if (!/^[\w.-]{0,120}$/.test(id))
        throw new HttpError(400, 'an id has only letters, digits, "_", "." and "-"');
      const ledger = ledgerFor(tenants, caller.tenant, await ratchet.libraryOf('population', input.library));
      return answer(await ledger.chronicle(), { id, input, library: ledger.library });
    },
  });
}

const ledgers = new WeakMap<Tenants, LRUCache<string, GenesisLedger>>();

/** Kept between requests, so that each reads only the records that are new. */
function ledgerFor(tenants: Tenants, tenant: string, library: string): GenesisLedger {
  const known = ledgers.get(tenants) ?? new LRUCache({ max: 16 });
  const ledger =
    known.get(`${tenant}/${library}`) ??
    new GenesisLedger({ library, environment: tenants.environmentFor(tenant) });
  ledgers.set(tenants, known.set(`${tenant}/${library}`, ledger));
  return ledger;
}

function found<T>(value: T | undefined, what: string, id: string): T {
  if (value === undefined) throw new NotFoundError(`there is no ${what} "${id}"`);
  return value;
}

function outline({ id, generation, fitness, parents, createdAt }: Life): object {
  return {
    genome_id: id,
    name: id,
    generation,
    fitness_score: fitness,
    parent_ids: parents,
    created_at: createdAt,
  };
}

function inFull(life: Life): object {
  const { baseModel, promptTemplate, traits, expertise, debates, elo, alive } = life;
  return {
    ...outline(life),
    base_model: baseModel,
    prompt_template: promptTemplate,
    traits,
    expertise,
    debates_participated: debates,
    elo,
    alive,
  };
}

function relative(life: Relative): object {
  return {
    ...outline(life),
    depth: life.depth,
    event_type: life.parents.length === 0 ? 'spawn' : life.parents.length === 1 ? 'mutation' : 'crossover',
  };
}

/** Of those that have debated. */
function meanFitness(lives: readonly Life[]): number {
  const rated = lives.filter(({ debates }) => debates > 0);
  return sum(rated.map(({ fitness }) => fitness)) / Math.max(1, rated.length);
}

function treeOf({ debate, point, success, depth, children }: DebateNode): object {
  return { debate_id: debate, tension: point, success, depth, children: children.map(treeOf) };
}

function sizeOf({ children }: DebateNode): number {
  return 1 + sum(children.map(sizeOf));
}

export const genesisRoutes: Route[] = [
  read('/stats', 'Counts of genomes and events', {}, (chronicle) => {
    const { lives, events, counts } = chronicle;
    const [all, births, deaths] = [chronicle.ranking(), counts.spawn ?? 0, counts.elimination ?? 0];
    return {
      total_genomes: lives.size,
      total_events: events.length,
      event_counts: counts,
      avg_fitness: meanFitness(all),
      top_genome_id: all[0]?.id ?? null,
      total_births: births,
      total_deaths: deaths,
      net_population_change: births - deaths,
    };
  }),
  read(
    '/genomes',
    'Every genome, living or not, oldest first',
    { limit: bounded(50, 200), offset: bounded(0, Number.MAX_SAFE_INTEGER, 0) },
    ({ lives }, { input: { limit, offset } }) => ({
      genomes: [...lives.values()].slice(offset, offset + limit).map(inFull),
      total: lives.size,
      limit,
      offset,
    }),
  ),
  read(
    '/genomes/top',
    'The genomes with the best proven fitness',
    { limit: bounded(10, 50) },
    (chronicle, { input }) => {
      const genomes = chronicle.ranking().slice(0, input.limit).map(inFull);
      return { genomes, count: genomes.length };
    },
  ),
  read('/genomes/:id', 'One genome', {}, ({ lives }, { id }) => ({
    genome: inFull(found(lives.get(id), 'genome', id)),
  })),
  read(
    '/lineage/:id',
    'A genome and its ancestors, through both parents',
    { max_depth: bounded(10, 50) },
    (chronicle, { id, input }) => {
      found(chronicle.lives.get(id), 'genome', id);
      const { relatives } = chronicle.ancestors(id, input.max_depth);
      return {
        genome_id: id,
        generations: 1 + (relatives.at(-1)?.depth ?? 0),
        lineage: relatives.map(relative),
      };
    },
  ),
  read(
    '/descendants/:id',
    "A genome's descendants, nearest and then fittest first",
    { max_depth: bounded(5, 20) },
    (chronicle, { id, input }) => {
      const root = found(chronicle.lives.get(id), 'genome', id);
      const { relatives, isCut } = chronicle.descendants(id, input.max_depth);
      return {
        genome_id: id,
        root_genome: inFull(root),
        descendants: relatives
          .slice(1)
          .sort((a, b) => a.depth - b.depth || b.fitness - a.fitness)
          .map(relative),
        total_descendants: relatives.length - 1,
        max_generation: relatives.reduce((most, { generation }) => Math.max(most, generation), 0),
        max_depth_reached: isCut,
      };
    },
  ),
  read(
    '/events',
    'The latest events, newest first',
    { limit: bounded(20, 100), event_type: z.enum(GENESIS_KINDS).optional() },
    (chronicle, { input: { limit, event_type } }) => {
      const events = chronicle.events
        .filter(({ kind }) => event_type === undefined || kind === event_type)
        .slice(-limit)
        .reverse()
        .map(({ number, kind, at, ...data }) => ({
          event_id: String(number),
          event_type: kind,
          timestamp: at,
          data,
        }));
      return { events, count: events.length, filter: event_type ?? null };
    },
  ),
  read('/tree/:id', 'A debate and its sub-debates', {}, ({ debates }, { id }) => {
    const debate = found(debates.get(id), 'debate', id);
    return { debate_id: id, total_nodes: sizeOf(debate), tree: treeOf(debate) };
  }),
  read('/population', 'The living genomes, best first, up to 1,000', {}, (chronicle, { library }) => {
    const living = chronicle.ranking().filter(({ alive }) => alive);
    return {
      population_id: library,
      generation: chronicle.generation,
      size: living.length,
      average_fitness: meanFitness(living),
      genomes: living.slice(0, MOST_LISTED).map(inFull),
      best_genome: living[0] ? inFull(living[0]) : null,
      debate_history_count: chronicle.counts.debate_end ?? 0,
    };
  }),
];
