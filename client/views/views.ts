// All that the dashboard can ask for. A report is the same views, read ahead.
import { z } from 'zod';
import { own } from '../../core/collections';
import { describeProblem, explain } from '../../core/config/explain';
import { InputError, NotFoundError } from '../../core/errors';
import { METHOD_VIEWS } from '../../methods/registry/views';
import type { Environment } from '../environment';
import { readChanges } from './changes';
import { ofLibrary, ofRun, pageNumber, recordNumber, view, type View } from './define';
import { readLibraries, readLibrary } from './libraries';
import { CHANGES, readPairs, readTrials } from './pairs';
import { readProposals } from './proposals';
import { readRollout } from './rollouts';
import { readOverview, readRuns } from './runs';
import { readFailures, readTasks } from './tasks';
import { readRecordRows, readRunVersion, readVersion } from './versions';

const VIEWS = {
  runs: view('runs', { page: pageNumber }, (environment, query) => readRuns(environment, query.page ?? 1)),
  overview: ofRun({}, readOverview),
  versions: ofRun({ page: pageNumber }, ({ ledger, spec }, query) =>
    readRecordRows(ledger, query.page ?? 1, spec.id),
  ),
  version: ofRun({ record: recordNumber }, (source, { record }) => readRunVersion(source, record)),
  proposals: ofRun({ outcome: z.string().optional(), page: pageNumber }, (source, query) =>
    readProposals(source, query.outcome, query.page ?? 1),
  ),
  trials: ofRun({}, readTrials),
  pairs: ofRun({ trial: z.string(), change: z.enum(CHANGES).optional(), page: pageNumber }, (source, query) =>
    readPairs(source, query.trial, query.change, query.page ?? 1),
  ),
  changes: ofRun({}, readChanges),
  tasks: ofRun({}, readTasks),
  failures: ofRun({}, readFailures),
  rollout: ofRun({ rollout: z.string() }, readRollout),
  ...METHOD_VIEWS,
  libraries: view('libraries', {}, readLibraries),
  library: ofLibrary({}, (ledger, _, environment) => readLibrary(environment, ledger)),
  records: ofLibrary({ page: pageNumber }, (ledger, query) => readRecordRows(ledger, query.page ?? 1)),
  record: ofLibrary({ record: recordNumber }, (ledger, { record }) => readVersion(ledger, record)),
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
