import { pick } from 'es-toolkit/object';
import type { Contents } from '../../core/artifacts/artifact';
import { isProse } from '../../core/artifacts/splitting';
import { mapValues } from '../../core/collections';
import { MAX_CONCURRENCY } from '../../core/config/limits';
import { DEFAULT_BUDGET, DEFAULT_PROMPT, FEWEST_CALLS } from '../../core/config/schema';
import { dependantsOf, isGated } from '../../core/governance/layers';
import { preflightFor } from '../../core/run/preflight';
import type { ArtifactSpec, ProposalKinds, Roles, RunSettings } from '../../core/run/spec';
import { scorersIn } from '../../core/scorers/measures';
import { partsOf } from '../../core/tasks/conversation';
import type { StoredTask } from '../../core/tasks/task';
import { FEWEST_PAIRS_TO_ACCEPT } from '../../core/trial/acceptance';
import { callees, commitsEdits } from '../../methods/registry';
import type { LoadedConfig } from '../config/load-config';
import type { MethodPlan } from './plan-method';

const DEFAULT_CONCURRENCY = 8;
const DEFAULT_DOLLARS = 10;
const DEFAULT_LAG = 3;
const DEFAULT_ORACLE_TASKS = 32;
/** The oracle's share of a run's calls, and what those are taken to be if there is no limit on them. */
const ORACLE_SHARE = 0.25;
const NOMINAL_CALLS = 8000;

export function settingsOf(
  loaded: LoadedConfig,
  library: string,
  { roles, isSmall, settings: own }: MethodPlan,
  { evaluation, fleet }: Pick<RunSettings, 'evaluation'> & { fleet?: { slots: number } },
): RunSettings {
  const { artifacts, mode, budget, stop, confirm, search, retry } = loaded.config;
  const concurrency =
    loaded.config.concurrency ??
    (fleet?.slots ? Math.min(fleet.slots, MAX_CONCURRENCY) : DEFAULT_CONCURRENCY);
  const editable = Object.keys(artifacts).filter((id) => !artifacts[id]?.frozen);
  if (evaluation === undefined && !isSmall) {
    if (editable.length === 0)
      throw loaded.errorAt('artifacts', 'every artifact is frozen, so there is nothing to evolve');
    if ((budget.calls ?? Infinity) < FEWEST_CALLS) {
      throw loaded.errorAt(
        'budget.calls',
        `a run can't try and test even one change with fewer than ${FEWEST_CALLS} calls`,
      );
    }
  }
  const asyncOnly = (['lag', 'backlog'] as const).find(
    (key) => mode === 'rounds' && search[key] !== undefined,
  );
  if (asyncOnly)
    throw loaded.errorAt(
      `search.${asyncOnly}`,
      'has no meaning with "mode: rounds", whose barrier keeps every slot on the head',
    );

  checkSpreading(loaded, roles, editable);
  const gated = editable.filter((id) => isGated(artifacts, [id]));

  return {
    ...pick(loaded.config, ['parallel', 'mode', 'budget', 'seed']),
    ...pick(search, ['dispatch', 'poolSize', 'probation', 'backlog', 'solvedAt', 'trialTasks']),
    library,
    editable,
    gated,
    oracle: oracleOf(loaded, gated, concurrency),
    runsCommands: callees(roles).some(([, { kind }]) => kind === 'command'),
    followsFleet: fleet !== undefined && loaded.config.concurrency === undefined,
    sections: search.sections ?? concurrency,
    concurrency,
    target: stop.target ?? 1,
    patience: stop.patience,
    confirm: confirm && evaluation === undefined,
    preflight:
      commitsEdits(loaded.config) && !evaluation && search.preflight !== false
        ? preflightFor(roles, callees(roles))
        : undefined,
    lag: search.lag ?? DEFAULT_LAG,
    policies: mapValues(roles.policies, (policy) =>
      typeof policy === 'string' ? policy : 'module',
    ) as RunSettings['policies'],
    pauseAfterMs: retry.pauseAfterSeconds * 1000,
    evaluation: evaluation && pick(evaluation, ['split', 'limit', 'explains']),
    ...own,
  };
}

/** A run that is given no budget must not be able to spend without limit on a priced model. */
export async function withDollarLimit(
  { config }: LoadedConfig,
  roles: Roles,
  settings: RunSettings,
): Promise<RunSettings> {
  const called = callees(roles).map(([, callee]) => callee);
  const models = called.filter((callee) => callee.kind === 'model');
  const hasPreset = called.some((callee) => callee.kind === 'command' && callee.preset);
  if (config.budget !== DEFAULT_BUDGET || settings.evaluation || (models.length === 0 && !hasPreset))
    return settings;
  const { dollarsFor } = await import('../../infra/models/prices.js');
  return hasPreset || models.some((model) => dollarsFor(model, { input: 1, output: 1 }))
    ? { ...settings, budget: { ...settings.budget, usd: DEFAULT_DOLLARS }, hasDefaultBudget: true }
    : settings;
}

/** `contents` are the artifacts at the start. */
export function proposalKindsOf(
  { config, errorAt }: LoadedConfig,
  { agent, proposer, policies }: Roles,
  artifacts: Record<string, ArtifactSpec>,
  contents: Contents,
  tasks: readonly StoredTask[],
): ProposalKinds {
  const prompts = Object.entries(artifacts).flatMap(([id, { strategy, frozen, fileName }]) =>
    !frozen && ['single-slot', 'append-rules'].includes(strategy) && isProse(fileName, contents[id] ?? '')
      ? [id]
      : [],
  );
  const written = proposer?.kind === 'model' ? prompts : [];
  // A pipeline's stages and a contract's parts have other inputs and outputs than the tasks do.
  const standsAlone = (id: string): boolean =>
    artifacts[id]?.dependsOn.length === 0 &&
    artifacts[id].tool === undefined &&
    dependantsOf(artifacts, [id]).length === 0;
  const whole = config.parallel === 'pipeline' ? [] : written.filter(standsAlone);
  const statesNoTask = Object.values(contents).every((text) =>
    ['', DEFAULT_PROMPT.trim()].includes(text.trim()),
  );
  // A call that is written out as text would teach a model to write text, and an image can't be written out at all.
  const cannotQuote =
    (agent?.kind === 'model' && agent.functions !== undefined) ||
    tasks.some(
      ({ tools, messages }) =>
        tools ?? messages?.some(({ content }) => partsOf(content).some(({ type }) => type !== 'text')),
    );
  if (proposer?.kind === 'examples' && cannotQuote)
    throw errorAt('proposer', '"examples" can\'t write tool calls or images into a prompt');
  if (proposer?.kind === 'examples')
    return { instructions: false, examples: Object.keys(artifacts), drafts: [], folds: [] };
  return {
    instructions: true,
    examples: config.search.allowExamples === false || cannotQuote ? [] : whole.slice(0, 1),
    drafts: statesNoTask && !cannotQuote ? whole.slice(0, 1) : [],
    folds: policies.fusion === 'model' ? written : [],
  };
}

/** Not errors, since one config may serve several sets of artifacts. */
export function idlePolicies(
  { config }: LoadedConfig,
  { gated, proposals, evaluation }: RunSettings,
): string[] {
  const { policies, search } = config;
  if (!commitsEdits(config) || evaluation) return [];
  const reasons = {
    'policies.conflict':
      policies.conflict !== 'score' &&
      gated.length === 0 &&
      'no artifact is L1, and measured effects decide between other rivals',
    'policies.fusion: model':
      policies.fusion === 'model' &&
      proposals?.folds.length === 0 &&
      'only prose in single-slot or append-rules can be folded',
    'search.poolSize':
      search.poolSize !== undefined &&
      policies.fusion === 'none' &&
      gated.length === 0 &&
      '"fusion: none" commits one edit at a time',
  };
  return Object.entries(reasons).flatMap(([setting, reason]) =>
    reason ? `"${setting}" has no effect, since ${reason}.` : [],
  );
}

function oracleOf(
  { config: { oracle, budget }, errorAt }: LoadedConfig,
  gated: string[],
  concurrency: number,
): RunSettings['oracle'] {
  const { tasks = DEFAULT_ORACLE_TASKS, audits = false } = oracle ?? {};
  if (oracle && !audits && gated.length === 0)
    throw errorAt('oracle', 'has no effect with no audits and no L1 artifact');
  const fewest = 2 * Math.min(tasks, FEWEST_PAIRS_TO_ACCEPT);
  if ((oracle?.budget ?? fewest) < fewest)
    throw errorAt('oracle.budget', `one verdict takes at least ${fewest} calls`);
  const share = Math.max(2 * tasks, Math.floor(ORACLE_SHARE * (budget.calls ?? NOMINAL_CALLS)));
  return {
    tasks,
    audits,
    budget: oracle?.budget ?? share,
    concurrency: oracle?.concurrency ?? Math.ceil(concurrency / 2),
  };
}

function checkSpreading(
  { config, errorAt }: LoadedConfig,
  { agent, scorer }: Roles,
  editable: string[],
): void {
  const { parallel, artifacts, search, data, policies } = config;
  if (search.sections !== undefined && parallel !== 'section')
    throw errorAt('search.sections', 'needs "parallel: section"');
  if (data.cluster !== undefined && parallel !== 'cluster')
    throw errorAt('data.cluster', 'needs "parallel: cluster"');
  if (parallel === 'cluster' && policies.sampling !== 'round-robin')
    throw errorAt('policies.sampling', 'has no effect with "parallel: cluster", which chooses the tasks');
  for (const id of parallel === 'section' ? editable : []) {
    const { keys, strategy, path } = artifacts[id] ?? {};
    if (!keys && !(strategy === 'file-tree' && path))
      throw errorAt(
        `artifacts.${id}`,
        '"parallel: section" needs keyed-rules with keys, or a folder with files',
      );
    if (keys && keys.length < (search.sections ?? 0))
      throw errorAt('search.sections', `${id} has only ${keys.length} keys`);
  }
  const canReportStages = [agent, scorersIn(scorer)[0]].some(
    (role) =>
      ['http', 'module', 'function'].includes(role?.kind ?? '') ||
      (role?.kind === 'command' && role.io === 'json'),
  );
  if (parallel === 'pipeline' && (Object.keys(artifacts).length < 2 || !canReportStages)) {
    throw errorAt(
      'parallel',
      '"pipeline" needs an artifact for each of two or more stages, and a hook as agent or scorer to say which one failed',
    );
  }
}
