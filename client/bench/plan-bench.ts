import { sum } from 'es-toolkit/math';
import { own, range } from '../../core/collections';
import { suggestion } from '../../core/config/building-blocks';
import type { Budget } from '../../core/config/schema';
import { InputError, required } from '../../core/errors';
import type { Hash } from '../../core/names';
import { placeTasks } from '../../core/tasks/splits';
import type { Split, SplitSizes } from '../../core/tasks/task';
import { counted } from '../../core/text';
import { rememberingReader } from '../../infra/data/read-table';
import { readFleet } from '../../infra/fleet/presence';
import { RunRecords } from '../../infra/runs/run-records';
import { readSplitMemory } from '../../infra/runs/split-memory';
import { hashValue } from '../../infra/store/hashing';
import { atPlace, checkConfig, type ConfigSource } from '../config/load-config';
import type { Environment } from '../environment';
import { estimate, type Estimate } from '../planning/estimate';
import { DEFAULT_RATIOS } from '../planning/plan-data';
import { planRun, type Plan } from '../planning/plan-run';
import { checkKeys, checkModules, checkSandbox } from '../planning/preflight';
import { cellName } from '../runs/listing';
import { isEmbedded } from '../runs/session';
import { armsOf, withOverlay, type Arm, type Matrix } from './arms';

export interface BenchSettings extends Matrix {
  /** How many seeds each arm runs with, counting up from the config's. Default: 3. */
  seeds?: number;
}

/** One arm with one seed. `id` names its run and its library. */
export interface PlannedCell {
  id: string;
  arm: string;
  seed: number;
  /** An earlier bench has paid for it. */
  completed: boolean;
}

export interface BenchPlan {
  arms: Arm[];
  seeds: number[];
  /** In the order in which they run: seed by seed, so that a bench that is cut short still has pairs. */
  cells: PlannedCell[];
  /** Each cell's. */
  budget: Budget;
  /** How a cell divides the config's training and validation rows. */
  tasks: SplitSizes;
  /** The config's own test rows, which no cell gets. */
  sealedTasks: number;
  /** A rough figure for all cells spending their whole budgets. Null where it is not known. */
  cost: Estimate['cost'];
  warnings: string[];
}

export interface PreparedBench {
  plan: BenchPlan;
  /** Throws unless this process can carry out every arm that has work left. */
  preflight: () => Promise<void>;
  /** Made again when it is needed, since each holds a copy of the data. */
  runPlanOf: (cell: PlannedCell) => Promise<Plan>;
}

const DEFAULT_SEEDS = 3;
const MOST_SEEDS = 100;

/** Checks every cell. It stores nothing, and calls no model or hook. */
export async function prepareBench(
  environment: Environment,
  given: ConfigSource,
  { seeds: seedCount = DEFAULT_SEEDS, ...matrix }: BenchSettings,
): Promise<PreparedBench> {
  if (!(Number.isInteger(seedCount) && seedCount >= 1 && seedCount <= MOST_SEEDS))
    throw new InputError(`seeds must be a whole number from 1 to ${MOST_SEEDS}`);
  const arms = armsOf(matrix);
  const source = { ...given, readTable: given.readTable ?? rememberingReader() };
  const fleet = isEmbedded() ? undefined : await readFleet(environment.store);
  const real = await planRun(environment, checkConfig(source), { fleet });
  const seeds = range(seedCount, real.spec.settings.seed);
  requireArtifacts(real, Object.keys(matrix.vary ?? {}));

  const planCell = async (arm: Arm, seed: number): Promise<{ plan: Plan; hash: Hash }> => {
    const changes = { ...arm.changes, seed, confirm: true, notify: undefined };
    const loaded = checkConfig({ ...source, value: withOverlay(source.value, changes) });
    const waiting = Object.keys(loaded.config.artifacts).find((id) => loaded.config.artifacts[id]?.approval);
    if (waiting !== undefined)
      throw loaded.errorAt(`artifacts.${waiting}.approval`, "a bench can't wait for a person");
    const rows = { identityColumns: real.spec.identityColumns, splits: splitsFor(real, seed) };
    const plan = await planRun(environment, loaded, { fleet, cell: rows });
    const sources = Object.values(plan.spec.artifacts).map((artifact) => artifact.source);
    return { plan, hash: hashValue([plan.spec.fingerprint, plan.spec.evaluator, sources, [...rows.splits]]) };
  };

  const cells: (PlannedCell & { hash: Hash; spec: Plan['spec']; estimate: Estimate })[] = [];
  for (const seed of seeds) {
    for (const arm of arms) {
      const { plan, hash } = await atPlace(`arm "${arm.name}"`, () => planCell(arm, seed));
      const twin = cells.find((cell) => cell.hash === hash);
      if (twin)
        throw new InputError(`the arms "${twin.arm}" and "${arm.name}" are the same config. Leave one out.`);
      const attempt = await currentAttempt(environment, hash);
      cells.push({ ...attempt, arm: arm.name, seed, hash, spec: plan.spec, estimate: estimate(plan) });
    }
  }

  const total = (key: keyof Estimate['cost']): number | null => {
    const figure = sum(cells.map(({ estimate: { cost, budget } }) => cost[key] ?? budget[key] ?? NaN));
    return Number.isNaN(figure) ? null : figure;
  };
  return {
    plan: {
      arms,
      seeds,
      cells: cells.map(({ id, arm, seed, completed }) => ({ id, arm, seed, completed })),
      budget: real.spec.settings.budget,
      tasks: required(cells[0], 'cell').estimate.tasks,
      sealedTasks: real.sizes.test,
      cost: { calls: total('calls'), tokens: total('tokens'), usd: total('usd') },
      warnings: [
        ...new Set(cells.flatMap(({ spec }) => spec.warnings)),
        ...(await unplacedRows(environment, real)),
      ],
    },
    async preflight() {
      const open = new Map(cells.filter((cell) => !cell.completed).map((cell) => [cell.arm, cell]));
      for (const [arm, cell] of isEmbedded() ? open : []) {
        for (const check of [checkModules, checkKeys]) await atPlace(`arm "${arm}"`, () => check(cell.spec));
        await atPlace(`arm "${arm}"`, () => checkSandbox({ spec: cell.spec, staging: real.staging }));
      }
    },
    async runPlanOf({ id, arm: name, seed }) {
      const arm = arms.find((each) => each.name === name);
      const { plan, hash } = await planCell(required(arm, 'arm'), seed);
      if (hash !== cells.find((cell) => cell.id === id)?.hash)
        throw new InputError("the config's files have changed since the bench began. Undo that to go on.");
      return { ...plan, spec: { ...plan.spec, settings: { ...plan.spec.settings, library: id } } };
    },
  };
}

/** The same for every arm of a seed, so that arms are paired. */
function splitsFor({ unsealed, spec: { ratios } }: Plan, seed: number): Map<string, Split> {
  const tasks = unsealed.map((task) => ({ ...task, split: undefined }));
  const hasAllSplits = Object.values(ratios).every((ratio) => ratio > 0);
  return placeTasks(tasks, new Map(), hasAllSplits ? ratios : DEFAULT_RATIOS, seed).splits;
}

/** The config would take a mistyped id for a new, empty artifact. */
function requireArtifacts({ spec: { artifacts } }: Plan, keys: string[]): void {
  for (const key of keys) {
    const [section, id] = key.split('.');
    if (section === 'artifacts' && id !== undefined && !own(artifacts, id))
      throw new InputError(`${key}: there is no artifact "${id}".${suggestion(id, Object.keys(artifacts))}`);
  }
}

async function currentAttempt({ archive }: Environment, hash: Hash) {
  for (let attempt = 1; ; attempt++) {
    const id = cellName(hash, attempt);
    const status = (await new RunRecords(archive, id).status())?.status;
    if (status !== 'failed' && status !== 'cancelled') return { id, completed: status === 'completed' };
  }
}

/** Only a library's memory makes a split last, and a bench writes nothing to the library. */
async function unplacedRows({ archive }: Environment, { library, unsealed }: Plan): Promise<string[]> {
  const remembered = await readSplitMemory(archive, library.splits);
  const count = unsealed.filter((task) => !remembered.has(task.identity) && !task.split).length;
  if (count === 0) return [];
  return [
    `The library has yet to record the split of ${counted(count, 'row')} used here. If the data, its split or the seed ` +
      'changes before it does, some may become test rows. "ratchet eval --limit 1" records them.',
  ];
}
