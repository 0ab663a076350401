// What each method puts into a plan. The rest of planning is the same for all.
import type { Head } from '../../core/artifacts/artifact';
import type { LibraryState } from '../../core/ledger/library';
import type { Hash } from '../../core/names';
import type { AgentSpec, Roles, RunSettings, StartPoint } from '../../core/run/spec';
import type { Split, SplitSizes } from '../../core/tasks/task';
import type { Ledger } from '../../infra/ledger/ledger';
import { hashValue } from '../../infra/store/hashing';
import type { RolePlanning } from './plan-command';
import { DEFAULT_RATIOS, type PlannedData } from './plan-data';
import { planRoles } from './plan-roles';

export interface MethodOptions {
  /** Who asks. Default: the operating system's user. */
  by?: string;
  from?: StartPoint;
  evaluation?: NonNullable<RunSettings['evaluation']> & {
    ref?: string;
    model?: string;
    texts?: string | Record<string, string>;
  };
  /** For a cell of a bench: its only rows. It starts in an empty library, and shares no scores. */
  cell?: { identityColumns: string[]; splits: ReadonlyMap<string, Split> };
}

export interface MethodPlanning extends RolePlanning {
  ledger: Ledger;
  library: LibraryState;
  warnings: string[];
}

export interface MethodPlan {
  roles: Roles;
  settings?: Partial<RunSettings>;
  /** What depends on the number of tasks. */
  settle?(settings: RunSettings, sizes: SplitSizes): RunSettings;
  from?: StartPoint;
  /** What it works on, if not what `from` gives. */
  subject?: Head;
  /** Default: the rows of the config's files. */
  data?: PlannedData;
  /** What a run must keep to be the same run, beyond the config. */
  fingerprint?: Record<string, Hash>;
  /** What decides a score besides the agent and the scorer. */
  scoring?: { parts: (AgentSpec | undefined)[]; terms?: unknown[] };
  /** It checks its own budget, and needs no artifact that it may edit. */
  isSmall?: boolean;
  /** The config may have `sandbox` or a `mount` although the run has no command. */
  idleKeys?: ('sandbox' | 'mount')[];
}

/** For a method that has an agent, a scorer and a proposer, and nothing else. */
export async function planUsualMethod(planning: MethodPlanning, options: MethodOptions): Promise<MethodPlan> {
  const roles = await planRoles(planning, options.evaluation === undefined, options.evaluation?.model);
  if (roles.proposer?.kind === 'examples') warnOfIdleGoal(planning);
  return { roles, from: startOf(options) };
}

export function startOf({ evaluation, from }: MethodOptions): StartPoint | undefined {
  return evaluation?.ref === 'file' ? 'file' : from;
}

export function noTasks({ library }: MethodPlanning): PlannedData {
  return {
    tasks: [],
    ratios: DEFAULT_RATIOS,
    identityColumns: library.identityColumns,
    fingerprint: hashValue(null),
    warnings: [],
  };
}

/** Not an error, so that `--proposer examples` can be tried on any config. */
export function warnOfIdleGoal({ loaded, warnings }: MethodPlanning): void {
  if (loaded.config.goal !== undefined)
    warnings.push('"goal" has no effect, since no model or hook proposes.');
}
