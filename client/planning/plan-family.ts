// The parts of a plan that are `method: decide`'s own.
import { resolve } from 'node:path';
import type { Head } from '../../core/artifacts/artifact';
import { mapValues, mapValuesAsync } from '../../core/collections';
import type { DecideConfig } from '../../core/config/decide';
import { refusalOf } from '../../core/decisions/commands';
import { callsForJob, type DecisionSettings } from '../../core/decisions/jobs';
import { POLICY_ARTIFACT } from '../../core/decisions/policy';
import { PHASES } from '../../core/decisions/scenario';
import { InputError } from '../../core/errors';
import type { Hash } from '../../core/names';
import type { Roles } from '../../core/run/roles';
import type { AgentSpec, DecisionSpec, EvidenceCommand, RunSettings, StartPoint } from '../../core/run/spec';
import type { SplitSizes } from '../../core/tasks/task';
import { counted } from '../../core/text';
import type { Ledger } from '../../infra/ledger/ledger';
import { storeFiles } from '../../infra/sandbox/file-tree';
import { readTree } from '../../infra/sandbox/host-files';
import { hashValue } from '../../infra/store/hashing';
import { atField, type LoadedConfig } from '../config/load-config';
import type { DecideOptions } from '../decisions/decide';
import { taskOf, type ScenarioFile } from '../decisions/scenario-files';
import { requireName, userName } from '../library/orders';
import { resolveRef } from '../library/refs';
import { planCommand, type RolePlanning } from './plan-command';
import type { PlannedData } from './plan-data';
import { requireFolder } from './plan-folder';
import { isModel, planHook, planModel, planPolicies } from './plan-roles';
import { checkAgainstConfig, experiencedScenarios, planScenarios } from './plan-scenarios';

export type JobRequest =
  | { job: 'train'; episodes?: number; simulations?: number; confirm?: boolean }
  | { job: 'benchmark'; challenger?: Hash }
  | ({ job: 'decide'; file: ScenarioFile; ref?: string } & DecideOptions)
  | { job: 'evidence'; check: NonNullable<DecisionSpec['check']> };

export interface FamilyOptions {
  request?: JobRequest;
  /** Default: the operating system's user. */
  by?: string;
  from?: StartPoint;
  evaluation?: { split: string; ref?: string };
}

export interface FamilyPlan {
  roles: Roles;
  data: PlannedData;
  /** The policy that it searches with, or trains from. Undefined while the library has none. */
  subject?: Head;
  /** The hash of what was asked for, beyond the config. */
  request: Hash;
  /** What depends on the number of scenarios. */
  settle(settings: RunSettings, sizes: SplitSizes): RunSettings;
  settings: Pick<RunSettings, 'decision' | 'confirm'>;
}

const FEWEST_EPISODES = 12;
const MOST_DEFAULT_EPISODES = 1000;

export async function planFamily(
  planning: RolePlanning,
  ledger: Ledger,
  { request = { job: 'train' }, by = userName(), from, evaluation }: FamilyOptions,
): Promise<FamilyPlan> {
  requireName(by);
  const { loaded, uploads, artifacts } = planning;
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
  const data = await planScenarios(hasScenarios ? loaded : withoutData(loaded), ledger.name);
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
    request: hashValue([{ ...request, file: decision.task }, by, ref]),
    settings: { decision: job, confirm: isTested && !evaluation },
    settle(settings, sizes) {
      if (evaluation) return settings;
      const usual = Math.min(MOST_DEFAULT_EPISODES, Math.max(FEWEST_EPISODES, sizes.train));
      return withBudget(loaded, settings, { ...job, episodes: episodes ?? usual }, sizes, data.warnings);
    },
  };
}

function withoutData(loaded: LoadedConfig): LoadedConfig {
  return { ...loaded, config: { ...loaded.config, data: { meta: [] } } };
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
  const least = callsForJob(
    { ...decision, episodes: Math.min(1, decision.episodes) },
    settings.confirm,
    sizes,
  );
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
    requireFolder(resolve(loaded.folder, workspace));
    return storeFiles(
      uploads,
      await readTree(resolve(loaded.folder, workspace), { megabytes: 64, files: 10_000 }),
    );
  });
  const command = await planCommand(planning, field, { ...hook, io: 'text' }, workspace !== undefined);
  return { ...command, workspace: stored, arguments: pattern };
}
