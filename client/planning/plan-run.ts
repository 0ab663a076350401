import { basename, parse } from 'node:path';
import type { Head } from '../../core/artifacts/artifact';
import { MOST_PARTS, partsOf, type Part } from '../../core/artifacts/parts';
import { formatFields, templateColumns } from '../../core/artifacts/template';
import { mustPassCount, testTaskCount } from '../../core/budget/reserves';
import { mapValues, mapValuesAsync, own } from '../../core/collections';
import { meaningless } from '../../core/config/method-keys';
import { disagreement, EMPTY_LIBRARY, type LibraryState } from '../../core/ledger/library';
import { declarationOf, headOf, startingPoints } from '../../core/ledger/starting-point';
import type { Hash } from '../../core/names';
import type { ArtifactSpec, RunSpec } from '../../core/run/spec';
import { builtInOf, scorersIn } from '../../core/scorers/measures';
import type { Reach } from '../../core/statistics/looks';
import { reachOf } from '../../core/statistics/reach';
import { neededSplits, placeTasks, requireSplits, sizesOf, tasksBySplit } from '../../core/tasks/splits';
import type { SplitSizes, StoredTask } from '../../core/tasks/task';
import { folded } from '../../core/text';
import type { Fleet } from '../../infra/fleet/presence';
import type { LentFunctions } from '../../infra/hooks/function-hook';
import { Ledger } from '../../infra/ledger/ledger';
import { readCharges, rememberedSplits } from '../../infra/ledger/test-rows';
import { hashOfTest, storeTaskPages } from '../../infra/runs/task-pages';
import { Archive } from '../../infra/store/archive';
import { MemoryStore } from '../../infra/store/memory-store';
import { methodOf, steeringOf } from '../../methods/registry';
import { CLIENT_PARTS } from '../../methods/registry/client';
import { atField, type LoadedConfig } from '../config/load-config';
import type { Environment } from '../environment';
import { resolveSubject } from '../library/refs';
import { withDataDefaults } from './data-defaults';
import { evaluatorOf, fingerprintOf } from './fingerprint';
import { requireLayerZero } from './layer-zero';
import { planArtifacts, withTexts } from './plan-artifacts';
import { planData, type DataNeeds } from './plan-data';
import { firstLibraryOf, planMatch, startingFromStable } from './plan-match';
import { planUsualMethod, type MethodOptions } from './plan-method';
import { planSandbox } from './plan-sandbox';
import { checkMustPass, expectedCheck, planObjectives } from './plan-scorer';
import { idlePolicies, proposalKindsOf, settingsOf, withDollarLimit } from './plan-settings';
import { checkTools } from './plan-tools';

export interface PlanOptions extends MethodOptions {
  fleet?: Fleet;
}

/** A run that has been checked in full, and of which nothing has been stored or paid for. */
export interface Plan {
  spec: Omit<RunSpec, 'id' | 'createdAt' | 'rolloutQueue' | 'cacheScope'>;
  /** Whether its scores may be shared with other runs. */
  sharesCache: boolean;
  uploads: MemoryStore;
  /** The same, to read from. */
  staging: Archive;
  functions?: LentFunctions;
  library: LibraryState;
  sizes: SplitSizes;
  /** The hash of the test rows and the evaluator. */
  testRows: () => Hash;
  /** What the sealed test can confirm, given the calls of the whole run. Undefined if there is none. */
  reachWithin: (calls: number | undefined) => Reach | undefined;
  /** The training and validation tasks. */
  unsealed: StoredTask[];
  /** For estimates: some training tasks, and the length of the artifacts at the start. */
  sample: { tasks: StoredTask[]; artifactChars: number };
}

export async function planRun(
  environment: Pick<Environment, 'archive' | 'home'>,
  given: LoadedConfig,
  options: PlanOptions,
): Promise<Plan> {
  const loaded = await withDataDefaults(given, environment.home);
  const { config } = loaded;
  const { archive } = environment;
  const uploads = new MemoryStore();
  const staging = new Archive(uploads, archive.tenant);
  const warnings: string[] = [];

  const name = config.name ?? defaultName(loaded);
  const ledger = new Ledger(archive, libraryNameOf(loaded));
  const first = await firstLibraryOf(loaded, ledger);
  const files = await planArtifacts(loaded, staging, warnings);
  const artifacts = await startingFromStable(files, first, { archive, staging });
  requireLayerZero(loaded, artifacts);
  const { cell, fleet } = options;
  const library = cell ? { ...EMPTY_LIBRARY, identityColumns: cell.identityColumns } : await ledger.state();
  const planning = { loaded, uploads: staging, artifacts, fleet, ledger, library, warnings };
  const method = await (CLIENT_PARTS[config.method]?.plan ?? planUsualMethod)(planning, options);
  const { roles, from } = method;
  const matching = config.match && (await planMatch(loaded, roles.agent, artifacts));
  if (matching && !options.evaluation) roles.baseline = matching.baseline;
  const sandbox = await planSandbox(planning, method);
  let settings = await withDollarLimit(loaded, roles, settingsOf(loaded, ledger.name, method, options));

  const problem = disagreement(library, mapValues(artifacts, declarationOf));
  if (problem !== undefined) throw loaded.errorAt('library', problem);
  const ref = options.evaluation?.ref ?? 'file';
  const named = ref === 'file' ? method.subject : await resolveSubject(ledger, ref, Object.keys(artifacts));
  const usual = named ?? headOf(startingPoints(library, { name, artifacts, from }));
  const { texts, model } = options.evaluation ?? {};
  const subject = texts === undefined ? named : await withTexts(planning, usual, texts);
  const start = subject ?? usual;
  if (model !== undefined && CLIENT_PARTS[config.method]?.plan)
    throw loaded.errorAt('method', `comparing models ${meaningless(config)}`);

  const read = async (blob: string): Promise<string> => staging.text(blob).catch(() => archive.text(blob));
  const versions: [string, Head][] = [['the text', start]];
  if (settings.confirm) versions.push(["the library's stable version", library.stable]);
  const data =
    method.data ??
    (await planData(loaded, {
      home: environment.home,
      artifacts,
      uploads: staging,
      checkExpected: expectedCheck(roles),
      scoresCalls: scorersIn(roles.scorer).some((each) => builtInOf(each) === 'tool-call'),
      placeholders: roles.agent?.kind === 'model' ? await placeholdersOf(artifacts, versions, read) : [],
      identityColumns: (library.identityColumns.length > 0 ? library : first).identityColumns,
      splits: cell?.splits,
    }));

  checkTools(loaded, { ...roles, artifacts }, data.tasks);
  const objectives = planObjectives(loaded, roles.scorer, data.tasks);
  settings = { ...settings, objectives, match: matching?.match };

  const remembered = await rememberedSplits(archive, library, settings);
  const { splits } = placeTasks(data.tasks, remembered, data.ratios, settings.seed);
  checkMustPass(loaded, settings, data.tasks, remembered);
  const lists = tasksBySplit(data.tasks, splits, settings.seed);
  const sizes = sizesOf(lists);
  const charges = await readCharges(ledger, library);
  const needed = neededSplits(settings, steeringOf(config).neededSplits?.(settings));
  await atField(loaded, 'data', () => requireSplits(sizes, needed));
  settings = method.settle?.(settings, sizes) ?? settings;

  const conditions = { artifacts, sandbox, maxTurns: config.search.maxTurns };
  const { evaluator, sharesCache } = evaluatorOf(method, conditions, objectives?.hold);
  const contents = await mapValuesAsync(start, ({ blob }) => read(blob));
  if (settings.evaluation?.explains) requireParts(loaded, partsOf(contents, artifacts));
  settings = { ...settings, proposals: proposalKindsOf(loaded, roles, artifacts, contents, data.tasks) };
  const reachWithin: Plan['reachWithin'] = (calls) => {
    const budgeting = steeringOf(config).budgeting?.(settings);
    const tasks =
      testTaskCount({ ...settings, budgeting, budget: { calls } }, sizes) - mustPassCount(settings);
    const levels = lists.test.map(({ identity }) => charges.get(identity) ?? 0).sort((a, b) => a - b);
    return settings.confirm
      ? reachOf(levels.slice(0, tasks), library.looks + 1, settings.match?.margin)
      : undefined;
  };
  return {
    spec: {
      ...roles,
      name,
      method: config.method,
      fingerprint: {
        ...fingerprintOf(loaded, roles, data.fingerprint),
        ...method.fingerprint,
      },
      settings,
      from,
      subject,
      goal: config.goal,
      reach: reachWithin(settings.budget.calls),
      notify: options.evaluation ? undefined : config.notify,
      warnings: [...warnings, ...idlePolicies(loaded, settings), ...data.warnings],
      tasks: await storeTaskPages(staging, { all: data.tasks }),
      identityColumns: data.identityColumns,
      ratios: data.ratios,
      ...conditions,
      allowExamples: config.search.allowExamples === true || roles.proposer?.kind === 'examples',
      evaluator,
    },
    sharesCache: sharesCache && !cell,
    uploads,
    staging,
    functions: loaded.functions,
    library,
    sizes,
    testRows: () => hashOfTest(evaluator, lists.test),
    reachWithin,
    unsealed: [...lists.train, ...lists.validation],
    sample: { tasks: lists.train.slice(0, 200), artifactChars: Object.values(contents).join('').length },
  };
}

function requireParts({ config, errorAt }: LoadedConfig, parts: readonly Part[]): void {
  const count = parts.filter(({ removal }) => removal).length;
  if (!methodOf(config).explain) throw errorAt('method', `"explain" ${meaningless(config)}`);
  if (count === 0) throw errorAt('artifacts', 'there is no paragraph or file that could be left out');
  if (count > MOST_PARTS)
    throw errorAt(
      'artifacts',
      `"explain" weighs up to ${MOST_PARTS} paragraphs or files, and there are ${count}`,
    );
}

export function libraryNameOf(loaded: LoadedConfig): string {
  return loaded.config.library ?? loaded.config.name ?? defaultName(loaded);
}

export function nameFrom(text: string): string {
  return (
    text
      .replace(/[^\w.-]+/g, '-')
      .replace(/^[.-]+|-+$/g, '')
      .slice(0, 60) || 'run'
  );
}

function defaultName({ config, folder }: LoadedConfig): string {
  const { data } = config;
  const file = methodOf(config).config?.hasOwnData ? undefined : (data.path ?? data.train);
  return nameFrom(file === undefined ? (data.huggingface?.dataset ?? basename(folder)) : parse(file).name);
}

async function placeholdersOf(
  artifacts: Record<string, ArtifactSpec>,
  versions: [string, Head][],
  read: (blob: string) => Promise<string>,
): Promise<DataNeeds['placeholders']> {
  const placeholders: DataNeeds['placeholders'] = [];
  for (const [version, head] of versions) {
    for (const [id, { strategy, tool }] of Object.entries(artifacts)) {
      const revision = strategy === 'file-tree' || tool !== undefined ? undefined : own(head, id);
      const text = revision ? await read(revision.blob) : '';
      const doubled = templateColumns(text);
      const isPython = doubled.length === 0;
      const names = isPython ? formatFields(text).map(folded) : doubled;
      placeholders.push(...names.map((name) => ({ name, isPython, field: `artifacts.${id}`, version })));
    }
  }
  return placeholders;
}
