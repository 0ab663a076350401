// All that the dashboard can ask for. A report is the same views, read ahead.
import { z } from 'zod';
import { own } from '../../core/collections';
import { describeProblem, explain } from '../../core/config/explain';
import { InputError, NotFoundError } from '../../core/errors';
import type { Ledger } from '../../infra/ledger/ledger';
import type { Environment } from '../environment';
import { openLedger, readLibraries, readLibrary } from './libraries';
import { readAnswer, readDebate, readDebates, readLineage, readNode, readSolutionTree } from './methods';
import { CHANGES, readPairs, readTrials } from './pairs';
import { readProposals } from './proposals';
import { readRollout } from './rollouts';
import { readOverview, readRuns } from './runs';
import { openRunSource, type RunSource } from './sources';
import { readRecordRows, readRunVersion, readVersion } from './versions';

interface View<Query, Data> {
  /** It takes the right to read these. */
  subject: 'runs' | 'libraries';
  query: z.ZodType<Query>;
  read(environment: Environment, query: Query): Promise<Data>;
}

/** zod says that an empty shape allows no key at all, which would forbid `run` and `library` too. */
type Given<Shape extends z.ZodRawShape> = keyof Shape extends never ? object : z.output<z.ZodObject<Shape>>;

function view<Shape extends z.ZodRawShape, Data>(
  subject: View<never, never>['subject'],
  shape: Shape,
  read: View<Given<Shape>, Data>['read'],
): View<Given<Shape>, Data> {
  return { subject, query: z.object(shape), read };
}

function ofRun<Shape extends z.ZodRawShape, Data>(
  shape: Shape,
  read: (source: RunSource, query: Given<Shape>) => Promise<Data>,
): View<Given<Shape> & { run: string }, Data> {
  return {
    subject: 'runs',
    query: z.object(shape).and(z.object({ run: z.string() })),
    read: async (environment, query) => read(await openRunSource(environment, query.run), query),
  };
}

function ofLibrary<Shape extends z.ZodRawShape, Data>(
  shape: Shape,
  read: (ledger: Ledger, query: Given<Shape>, environment: Environment) => Promise<Data>,
): View<Given<Shape> & { library: string }, Data> {
  return {
    subject: 'libraries',
    query: z.object(shape).and(z.object({ library: z.string() })),
    read: async (environment, query) =>
      read(await openLedger(environment, query.library), query, environment),
  };
}

const whole = z.coerce.number().int().min(0).max(1e9);
const page = whole.min(1).optional();

const VIEWS = {
  runs: view('runs', { page }, (environment, query) => readRuns(environment, query.page ?? 1)),
  overview: ofRun({}, readOverview),
  versions: ofRun({ page }, ({ ledger, spec }, query) => readRecordRows(ledger, query.page ?? 1, spec.id)),
  version: ofRun({ record: whole }, (source, { record }) => readRunVersion(source, record)),
  proposals: ofRun({ outcome: z.string().optional(), page }, (source, query) =>
    readProposals(source, query.outcome, query.page ?? 1),
  ),
  trials: ofRun({}, readTrials),
  pairs: ofRun({ trial: z.string(), change: z.enum(CHANGES).optional(), page }, (source, query) =>
    readPairs(source, query.trial, query.change, query.page ?? 1),
  ),
  rollout: ofRun({ trial: z.string(), position: whole, side: z.enum(['before', 'after']) }, readRollout),
  tree: ofRun({}, readSolutionTree),
  node: ofRun({ node: whole }, (source, { node }) => readNode(source, node)),
  lineage: ofRun({}, readLineage),
  debates: ofRun({ page }, (source, query) => readDebates(source, query.page ?? 1)),
  debate: ofRun({ record: whole }, (source, { record }) => readDebate(source, record)),
  answer: ofRun({}, readAnswer),
  libraries: view('libraries', {}, readLibraries),
  library: ofLibrary({}, (ledger, _, environment) => readLibrary(environment, ledger)),
  records: ofLibrary({ page }, (ledger, query) => readRecordRows(ledger, query.page ?? 1)),
  record: ofLibrary({ record: whole }, (ledger, { record }) => readVersion(ledger, record)),
};

export type ViewName = keyof typeof VIEWS;
export type QueryOf<Name extends ViewName> = z.output<(typeof VIEWS)[Name]['query']>;
export type DataOf<Name extends ViewName> = Awaited<ReturnType<(typeof VIEWS)[Name]['read']>>;
export type ViewSubject = View<never, never>['subject'];

/** One tenant's views. */
export class Views {
  constructor(private readonly environment: Environment) {}

  /** For a name and a query that come from outside. */
  find(subject: ViewSubject, name: string, given: unknown): Promise<unknown> {
    const found = own<View<unknown, unknown>>(VIEWS, name);
    if (found?.subject !== subject) throw new NotFoundError(`there is no view "${name}"`);
    const { data, error } = found.query.safeParse(given);
    if (error) throw new InputError(explain(error, given).map(describeProblem).join('; '));
    return found.read(this.environment, data);
  }

  read<Name extends ViewName>(name: Name, query: QueryOf<Name>): Promise<DataOf<Name>> {
    return this.find(VIEWS[name].subject, name, query) as Promise<DataOf<Name>>;
  }
}
