import { extname, relative, resolve } from 'node:path';
import { pick } from 'es-toolkit/object';
import { atField, type LoadedConfig } from '../../../client/config/load-config';
import { contentOf } from '../../../client/planning/fingerprint';
import { theOneArtifact } from '../../../client/planning/plan-artifacts';
import { planCommand } from '../../../client/planning/plan-command';
import {
  noTasks,
  type MethodOptions,
  type MethodPlan,
  type MethodPlanning,
} from '../../../client/planning/plan-method';
import { planHook } from '../../../client/planning/plan-hook';
import { borrowedModel, planModel } from '../../../client/planning/plan-model';
import { planPolicies, planProposer } from '../../../client/planning/plan-roles';
import type { Hash } from '../../../core/names';
import type { HookSpec, ModelSpec } from '../../../core/run/spec';
import { readDataFolder } from '../../../infra/data/data-folder';
import { previewOf } from '../../../infra/data/preview';
import { DEFAULT_HOOK_TIMEOUT_SECONDS } from '../../../infra/hooks/outcome';
import { storeFiles } from '../../../infra/sandbox/file-tree';
import { hashBytes, hashValue } from '../../../infra/store/hashing';
import { archiveSettingsOf, CODE_LENGTH } from '../config';
import { metricsWanted } from '../features';
import { stretchesOf } from '../frozen-text';
import type { TreeSpec } from '../records';
import { callsForReruns, callsPerRun, type TreeSettings } from '../tree';
import { planOpenEvolve } from './openevolve';

const INTERPRETERS: Record<string, string> = { '.py': 'python3', '.js': 'node', '.mjs': 'node', '.sh': 'sh' };
const PROGRAM_TIMEOUT_SECONDS = 3600;

export async function planTree(
  planning: MethodPlanning,
  { evaluation, cell, from }: MethodOptions,
): Promise<MethodPlan> {
  const { loaded } = planning;
  if (evaluation ?? cell)
    throw loaded.errorAt('method', '"eval" and "bench" need tasks, and a tree has none');
  const { evaluator: given, tree, direction, goal = '', sandbox } = loaded.config;
  const [artifact, { mount, source }] = theOneArtifact(planning, 'the program');
  const stretches = stretchesOf(await planning.uploads.text(source));
  if (typeof stretches === 'string') throw loaded.errorAt(`artifacts.${artifact}`, stretches);
  if (loaded.config.proposer === 'examples')
    throw loaded.errorAt('proposer', '"examples" needs tasks, and a tree has none');
  const proposer = await planProposer(planning);

  const openEvolve =
    given && 'openevolve' in given ? await planOpenEvolve(planning, given, mount) : undefined;
  const evaluator =
    openEvolve?.hook ??
    (given && !('openevolve' in given) ? await planHook(planning, 'evaluator', given) : undefined);
  checkFeatures(loaded, evaluator);
  const argv = tree.run ?? (evaluator ? undefined : defaultCommand(loaded, mount));
  const timeoutSeconds = sandbox?.timeoutSeconds ?? PROGRAM_TIMEOUT_SECONDS;
  const program =
    argv &&
    (await planCommand(planning, 'tree.run', { command: argv, io: 'text', files: [], timeoutSeconds }));
  const { data, preview } = await planFolder(
    planning,
    program !== undefined || evaluator?.kind === 'command',
  );
  const { reviewer, reporter } = await planReaders(loaded, evaluator !== undefined);
  const brief = {
    goal,
    direction,
    preview,
    fileName: mount,
    metric: tree.metric,
    folds: tree.folds ?? (data !== undefined && !evaluator ? 5 : undefined),
    hasEvaluator: evaluator !== undefined,
    hasData: data !== undefined,
    timeoutSeconds: program
      ? timeoutSeconds
      : (openEvolve?.stageSeconds ??
        evaluator?.timeoutSeconds ??
        sandbox?.timeoutSeconds ??
        DEFAULT_HOOK_TIMEOUT_SECONDS),
  };
  const spec = { artifact, brief, program, evaluator, reviewer, reporter, data };
  // It changes whenever the results could.
  const identity = [openEvolve?.identity ?? evaluator, program, reviewer, data];
  return {
    roles: { proposer, policies: await planPolicies(planning, undefined), tree: spec },
    settings: { tree: treeSettingsOf(loaded, spec), confirm: false },
    from,
    data: noTasks(planning),
    fingerprint: { 'the evaluator or the data': hashValue(contentOf(identity)) },
    isSmall: true,
    // A model is told what its program is called.
    idleKeys: ['mount'],
  };
}

/** Refuses a feature that nothing could ever report. */
export function checkFeatures({ config, errorAt }: LoadedConfig, evaluator: HookSpec | undefined): void {
  const [metric] = metricsWanted(archiveSettingsOf(config.tree.archive));
  const isPlain = evaluator?.kind === 'command' && evaluator.io === 'text';
  if (metric === undefined || (evaluator && !isPlain)) return;
  const cause = isPlain ? 'one with "io: text" gives only a score' : 'there is none';
  throw errorAt(
    'tree.archive.features',
    `"${metric}" must be a metric of the evaluator, and ${cause}. Only ${CODE_LENGTH} needs no metrics.`,
  );
}

function treeSettingsOf(
  { config, errorAt }: LoadedConfig,
  { evaluator, reviewer, reporter }: TreeSpec,
): TreeSettings {
  const { archive } = config.tree;
  const settings = {
    ...pick(config.tree, ['drafts', 'debugChance', 'debugDepth', 'nodes']),
    direction: config.direction,
    target: config.stop.target,
    hasEvaluator: evaluator !== undefined,
    reviews: reviewer !== undefined,
    reports: reporter !== undefined,
    blank: hashBytes(''),
    ...(archive && { archive: archiveSettingsOf(archive) }),
  };
  const fewest = 2 * callsPerRun(settings) + 1 + callsForReruns(settings);
  if ((config.budget.calls ?? fewest) < fewest)
    throw errorAt('budget.calls', `one node and its second run take ${fewest} calls`);
  return settings;
}

function defaultCommand({ errorAt }: LoadedConfig, mount: string): string[] {
  const interpreter = INTERPRETERS[extname(mount)];
  if (interpreter === undefined)
    throw errorAt('tree.run', `is missing: say how ${mount} is run, or give an evaluator`);
  return [interpreter, mount];
}

async function planFolder(
  { loaded, uploads, artifacts, warnings }: MethodPlanning,
  hasSandbox: boolean,
): Promise<{ data?: Hash; preview?: string }> {
  const { data, tree } = loaded.config;
  if (data.path === undefined) return {};
  if (!hasSandbox)
    throw loaded.errorAt(
      'data.path',
      'no program would see it. Give tree.run, or an evaluator that is a command.',
    );
  const path = resolve(loaded.folder, data.path);
  const own = [loaded.file, ...Object.values(artifacts).map((artifact) => artifact.path)].map(
    (file) => file && relative(path, file),
  );
  const files = await atField(loaded, 'data.path', () =>
    readDataFolder(
      path,
      (inside) => own.includes(inside),
      (link) => warnings.push(`${link} is a link, and was left out.`),
    ),
  );
  return { data: await storeFiles(uploads, files), preview: tree.preview ? previewOf(files) : undefined };
}

/** The reviewer is the proposer's model unless it is given, and the report is written by whichever there is. */
async function planReaders(
  loaded: LoadedConfig,
  hasEvaluator: boolean,
): Promise<{ reviewer?: ModelSpec; reporter?: ModelSpec }> {
  const { reviewer: given, report } = loaded.config.tree;
  const config = given === false || given === undefined ? borrowedModel(loaded) : given;
  const model = config && (await planModel(loaded, 'reviewer', config));
  if (!hasEvaluator && (given === false || !model))
    throw loaded.errorAt(
      'evaluator',
      'is missing. Without one, a model must read each score: give tree.reviewer.',
    );
  if (report && !model) throw loaded.errorAt('tree.report', 'needs a model, as proposer or as tree.reviewer');
  return { reviewer: given === false ? undefined : model, reporter: report === false ? undefined : model };
}
