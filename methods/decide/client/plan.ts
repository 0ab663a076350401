// The parts of a plan that are `method: decide`'s own.
import { resolve } from 'node:path';
import { atField, type LoadedConfig } from '../../../client/config/load-config';
import { requireName, userName } from '../../../client/library/orders';
import { resolveRef } from '../../../client/library/refs';
import { contentOf } from '../../../client/planning/fingerprint';
import { planCommand, type RolePlanning } from '../../../client/planning/plan-command';
import { requireFolder } from '../../../client/planning/plan-folder';
import type { MethodOptions, MethodPlan, MethodPlanning } from '../../../client/planning/plan-method';
import { planHook } from '../../../client/planning/plan-hook';
import { isModel, planModel } from '../../../client/planning/plan-model';
import { planPolicies } from '../../../client/planning/plan-roles';
import { mapValues, mapValuesAsync } from '../../../core/collections';
import { InputError } from '../../../core/errors';
import { POLICY_ARTIFACT } from '../../../core/ledger/library';
import type { Hash } from '../../../core/names';
import type { AgentSpec, RunSettings } from '../../../core/run/spec';
import type { SplitSizes } from '../../../core/tasks/task';
import { counted } from '../../../core/text';
import { storeFiles } from '../../../infra/sandbox/file-tree';
import { readTree } from '../../../infra/sandbox/host-files';
import { hashValue } from '../../../infra/store/hashing';
import { refusalOf, type DecideConfig } from '../config';
import type { DecisionSettings, DecisionSpec, EvidenceCommand } from '../records';
import { PHASES } from '../scenario';
import type { DecideOptions } from './decide';
import { checkAgainstConfig, experiencedScenarios, planScenarios } from './plan-scenarios';
import { taskOf, type ScenarioFile } from './scenario-files';

export type JobRequest =
  | { job: 'train'; episodes?: number; simulations?: number; confirm?: boolean }
  | { job: 'benchmark'; challenger?: Hash }
  | ({ job: 'decide'; file: ScenarioFile; ref?: string } & DecideOptions)
  | { job: 'evidence'; check: NonNullable<DecisionSpec['check']> };

declare module '../../../client/planning/plan-method' {
  interface MethodOptions {
    request?: JobRequest;
  }
}

const FEWEST_EPISODES = 12;
const MOST_DEFAULT_EPISODES = 1000;

/** The plan has no `from`: a family's file is the untrained policy, which must never be put over its challengers. */
export async function planFamily(
  planning: MethodPlanning,
  { request = { job: 'train' }, by = userName(), from, evaluation, cell }: MethodOptions,
): Promise<MethodPlan> {
  const { loaded, uploads, artifacts, ledger } = planning;
  if (cell)
    throw loaded.errorAt('method', '"bench" compares ways to propose and merge, and a family has neither');
  if (evaluation?.split === 'validation')
    throw loaded.errorAt('method', 'a family has no validation split. Use --split train.');
  requireName(by);
  const { decide, confirm } = loaded.config;
  const ref = (request.job === 'decide' ? request.ref : (evaluation?.ref ?? from)) ?? 'stable';
  const decision: DecisionSpec = {
    simulations: (request.job === 'decide' ? request.simulations : undefined) ?? decide.simulations,
    trainingSimulations:
      (request.job === 'train' ? request.simulations : undefined) ?? decide.trainingSimulations,
    receiptSeconds: decide.receiptSeconds,
    actors: await mapValuesAsync(decide.actors, (actor) => planSpeaker(planning, actor)),
    assessor: decide.assessor && (await planSpeaker(planning, decide.assessor)),
    commands: await mapValuesAsync(decide.commands, (command, id) => planEvidence(planning, id, command)),
    start: ref === 'file' || ref === 'stable' ? ref : 'dev',
  };
  if (request.job === 'decide') {
    checkAgainstConfig(loaded, ledger.name, request.file);
    decision.task = await uploads.putValue(taskOf(request.file.scenario));
    decision.noise = request.seed?.toString();
  } else if (request.job === 'evidence') {
    const refusal = refusalOf(decide.commands, request.check);
    if (refusal !== undefined) throw new InputError(refusal);
    decision.check = request.check;
  }

  const hasScenarios = request.job === 'train' || request.job === 'benchmark';
  const config = hasScenarios ? loaded.config : { ...loaded.config, data: { meta: [] } };
  const data = await planScenarios({ ...loaded, config }, ledger.name);
  if (request.job === 'train' && !evaluation)
    data.tasks.push(...(await experiencedScenarios(ledger, data.tasks)));

  const isNew = (await ledger.state()).dev[POLICY_ARTIFACT] === undefined;
  const untrained = mapValues(artifacts, ({ source }) => ({ version: 1, blob: source, contract: 1 }));
  const speakers = Object.keys(decision.actors).length + (decision.assessor ? 1 : 0);
  const episodes = (request.job === 'train' ? request.episodes : undefined) ?? decide.episodes;
  const job: DecisionSettings = {
    job: request.job,
    by,
    episodes: 0,
    callsPerScenario: PHASES.length * speakers,
    attempts: decide.attempts,
    leaseMs: decide.leaseSeconds * 1000,
    challenger: request.job === 'benchmark' ? request.challenger : undefined,
  };
  const isTested = request.job === 'benchmark' || (request.job === 'train' && (request.confirm ?? confirm));
  return {
    roles: { decision, policies: { ...(await planPolicies(planning, undefined)), promotion: 'manual' } },
    data,
    subject:
      ref === 'file' || (isNew && ['stable', 'dev'].includes(ref))
        ? untrained
        : await resolveRef(ledger, ref, [POLICY_ARTIFACT]),
    fingerprint: {
      decide: hashValue([decide, contentOf({ ...decision, task: null })]),
      'the request': hashValue([{ ...request, file: decision.task }, by, ref]),
    },
    scoring: {
      parts: [decision.assessor, ...Object.values(decision.actors), ...Object.values(decision.commands)],
      terms: [Object.keys({ ...decision.actors, ...decision.commands }), decision.simulations],
    },
    isSmall: true,
    settings: { decision: job, confirm: isTested && !evaluation },
    settle(settings, sizes) {
      if (evaluation) return settings;
      const usual = Math.min(MOST_DEFAULT_EPISODES, Math.max(FEWEST_EPISODES, sizes.train));
      return withBudget(loaded, settings, { ...job, episodes: episodes ?? usual }, sizes, data.warnings);
    },
  };
}

/** The most calls that the job can take. */
function callsForJob(
  { job, episodes, callsPerScenario }: DecisionSettings,
  confirm: boolean,
  sizes: SplitSizes,
): number {
  if (job === 'evidence') return 1;
  if (job === 'decide') return 1 + callsPerScenario;
  const practice = job === 'train' ? episodes + Math.min(episodes, sizes.train) * callsPerScenario : 0;
  return Math.max(1, practice + (confirm ? sizes.test * (2 + callsPerScenario) : 0));
}

/** A job's calls are known beforehand, so it asks its tenant for no more than those. */
function withBudget(
  loaded: LoadedConfig,
  settings: RunSettings,
  decision: DecisionSettings,
  sizes: SplitSizes,
  warnings: string[],
): RunSettings {
  const { calls = Infinity } = settings.budget;
  const wanted = callsForJob(decision, settings.confirm, sizes);
  const fewest = { ...decision, episodes: Math.min(1, decision.episodes) };
  const least = callsForJob(fewest, settings.confirm, sizes);
  if (calls < least) throw loaded.errorAt('budget.calls', `this takes at least ${counted(least, 'call')}`);
  if (calls < wanted)
    warnings.push(
      `All ${counted(decision.episodes, 'episode')} would take ${wanted} calls, so the budget may end the practice early.`,
    );
  return { ...settings, decision, budget: { ...settings.budget, calls: Math.min(calls, wanted) } };
}

function planSpeaker(planning: RolePlanning, speaker: DecideConfig['actors'][string]): Promise<AgentSpec> {
  return isModel(speaker)
    ? planModel(planning.loaded, 'agent', speaker)
    : planHook(planning, 'agent', speaker);
}

async function planEvidence(
  planning: RolePlanning,
  id: string,
  { workspace, arguments: pattern, ...hook }: DecideConfig['commands'][string],
): Promise<EvidenceCommand> {
  const [{ loaded, uploads }, field] = [planning, `decide.commands.${id}`];
  const stored = await atField(loaded, `${field}.workspace`, async () => {
    if (workspace === undefined) return undefined;
    const folder = resolve(loaded.folder, workspace);
    requireFolder(folder);
    return storeFiles(uploads, await readTree(folder, { megabytes: 64, files: 10_000 }));
  });
  const command = await planCommand(planning, field, { ...hook, io: 'text' }, workspace !== undefined);
  return { ...command, workspace: stored, arguments: pattern };
}
