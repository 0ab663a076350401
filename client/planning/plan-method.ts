// What each method puts into a plan. The rest of planning is the same for all.
import type { Config } from '../../core/config/schema';
import type { LibraryState } from '../../core/ledger/library';
import type { Roles } from '../../core/run/roles';
import type { RunSettings, StartPoint } from '../../core/run/spec';
import type { Split } from '../../core/tasks/task';
import type { Ledger } from '../../infra/ledger/ledger';
import { hashValue } from '../../infra/store/hashing';
import { contentOf } from './fingerprint';
import type { RolePlanning } from './plan-command';
import { DEFAULT_RATIOS, type PlannedData } from './plan-data';
import { planFamily, type FamilyOptions, type FamilyPlan } from './plan-family';
import { planPopulation } from './plan-population';
import { planRoles } from './plan-roles';
import { planTree } from './plan-tree';

export interface MethodOptions extends FamilyOptions {
  evaluation?: NonNullable<RunSettings['evaluation']> & { ref?: string };
  /** For a cell of a bench: its only rows. It starts in an empty library, and shares no scores. */
  cell?: { identityColumns: string[]; splits: ReadonlyMap<string, Split> };
}

interface MethodPlanning extends RolePlanning {
  ledger: Ledger;
  library: LibraryState;
  warnings: string[];
}

/** Without `data`, its tasks are the rows of the config's files. */
interface MethodPlan extends Partial<FamilyPlan> {
  roles: Roles;
  from?: StartPoint;
}

type Planner = (planning: MethodPlanning, options: MethodOptions) => Promise<MethodPlan>;

const PLANNERS: Record<Config['method'], Planner> = {
  async descent(planning, options) {
    const roles = await planRoles(planning, options.evaluation === undefined);
    if (roles.proposer?.kind === 'examples') warnOfIdleGoal(planning);
    return { roles, from: startOf(options) };
  },

  async tree(planning, { evaluation, cell, from }) {
    if (evaluation ?? cell)
      throw planning.loaded.errorAt('method', '"eval" and "bench" need tasks, and a tree has none');
    const { identity, ...roles } = await planTree(planning, planning.warnings);
    return { roles, from, data: noTasks(planning, identity) };
  },

  async population(planning, options) {
    const { config, errorAt } = planning.loaded;
    const { evaluation, from } = options;
    if (from !== undefined)
      throw errorAt(
        'method',
        'a population goes on from its ledger, so --from has no meaning. Another library starts afresh.',
      );
    if (evaluation && (config.question !== undefined || config.population.wins === 'votes'))
      throw errorAt('method', '"eval" needs a scorer, and here votes decide');
    if (evaluation?.split === 'validation' && config.data.split?.validation === 0)
      throw errorAt(
        'method',
        'a population has no validation split unless data.split gives it one. Use --split train.',
      );
    const roles = await planPopulation(planning, planning.ledger, evaluation === undefined);
    if (roles.population?.promptMutationRate === 0 || roles.proposer?.kind === 'examples')
      warnOfIdleGoal(planning);
    return {
      roles,
      from: startOf(options),
      data: config.question === undefined ? undefined : noTasks(planning),
    };
  },

  // It has no `from`: a family's file is the untrained policy, which must never be put over its challengers.
  async decide(planning, options) {
    const { errorAt } = planning.loaded;
    if (options.cell)
      throw errorAt('method', '"bench" compares ways to propose and merge, and a family has neither');
    if (options.evaluation?.split === 'validation')
      throw errorAt('method', 'a family has no validation split. Use --split train.');
    return planFamily(planning, planning.ledger, options);
  },
};

export function planMethod(planning: MethodPlanning, options: MethodOptions): Promise<MethodPlan> {
  return PLANNERS[planning.loaded.config.method](planning, options);
}

function startOf({ evaluation, from }: MethodOptions): StartPoint | undefined {
  return evaluation?.ref === 'file' ? 'file' : from;
}

/** `identity` stands in for the rows in the run's fingerprint. */
function noTasks({ library }: MethodPlanning, identity?: unknown): PlannedData {
  return {
    tasks: [],
    ratios: DEFAULT_RATIOS,
    identityColumns: library.identityColumns,
    fingerprint: hashValue(contentOf(identity)),
    warnings: [],
  };
}

/** Not an error, so that `--proposer examples` can be tried on any config. */
function warnOfIdleGoal({ loaded, warnings }: MethodPlanning): void {
  if (loaded.config.goal !== undefined)
    warnings.push('"goal" has no effect, since no model or hook proposes.');
}
