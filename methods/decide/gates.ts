// The hard constraints and the reward. No policy has a say in either.
import { clamp, sum } from 'es-toolkit/math';
import { METRICS, phaseOf, PHASES, type Metric, type Metrics, type Move, type Scenario } from './scenario';

export interface Gate {
  name: string;
  passed: boolean;
  detail: string;
}

export interface Assessment {
  feasible: boolean;
  reward: number;
  cost: number;
  /** Empty for an abstention, which is always allowed. */
  gates: Gate[];
}

/** A mean that is at its floor must not fail by a rounding error. */
const TOLERANCE = 1e-9;
const UNKNOWN = 0.5;

export function rounded(value: number): number {
  return Math.round(value * 1e9) / 1e9;
}

/** The questions that a path has opened and not yet answered. */
export function pendingQuestions(path: readonly Move[]): string[] {
  return path.flatMap(({ opens }) =>
    opens === undefined || path.some(({ resolves }) => resolves === opens) ? [] : [opens],
  );
}

export function isPlayable(move: Move, path: readonly Move[]): boolean {
  return (
    phaseOf(move) === PHASES[path.length] &&
    (move.resolves === undefined || pendingQuestions(path).includes(move.resolves)) &&
    (move.requires === undefined || path.some(({ opens }) => opens === move.requires))
  );
}

export function composite({ weights }: Scenario, metrics: Metrics | undefined): number {
  const total = sum(METRICS.map((metric) => weights.metrics[metric] * (metrics?.[metric] ?? UNKNOWN)));
  return total / sum(Object.values(weights.metrics));
}

/** Judges a whole path by its measured metrics. Predictions only steer the search. */
export function assess(scenario: Scenario, path: readonly Move[]): Assessment {
  const { weights } = scenario;
  const cost = rounded(sum(path.map((move) => move.cost)));
  const penalty = weights.cost * cost;
  if (path.length === 0 || path.at(-1)?.kind === 'abstain')
    return { feasible: true, reward: rounded(Math.max(-1, weights.abstention - penalty)), cost, gates: [] };

  const mean = (metric: Metric): number =>
    sum(path.map((move) => weights.phases[phaseOf(move)] * (move.measured?.[metric] ?? 0))) /
    sum(Object.values(weights.phases));
  const means = Object.fromEntries(METRICS.map((metric) => [metric, mean(metric)])) as Metrics;
  const gates = gatesOf(scenario, path, means, cost);
  const feasible = gates.every(({ passed }) => passed);
  const reward = feasible ? rounded(clamp(2 * composite(scenario, means) - 1 - penalty, -1, 1)) : -1;
  return { feasible, reward, cost, gates };
}

function gatesOf({ constraints }: Scenario, path: readonly Move[], means: Metrics, cost: number): Gate[] {
  const { eachMove, average, references, maxCost, forbiddenTags } = constraints;
  const none = (name: string, offenders: string[], otherwise = 'none'): Gate => ({
    name,
    passed: offenders.length === 0,
    detail: offenders.join(', ') || otherwise,
  });
  const atLeast = (name: string, value: number, floor: number): Gate => ({
    name,
    passed: value >= floor - TOLERANCE,
    detail: `${Number(value.toFixed(4))}, needs ${floor}`,
  });
  const floorsIn = (floors: Partial<Metrics>): [Metric, number][] =>
    METRICS.flatMap((metric) => (floors[metric] ? [[metric, floors[metric]]] : []));
  const offences = (of: (move: Move) => string[]): string[] =>
    path.flatMap((move) => of(move).map((word) => `${move.id}: ${word}`));
  const unmeasured = offences(({ measured }) => (measured ? [] : ['not measured']));
  const violations = offences((move) => move.violations);
  const forbidden = offences(({ tags }) => tags.filter((tag) => forbiddenTags.includes(tag)));

  const gates = [
    none('independent metrics', unmeasured, 'every move is measured'),
    none('no violations', violations),
    none('no open questions', pendingQuestions(path)),
    atLeast('trusted evidence', new Set(path.flatMap((move) => move.trusted)).size, references),
    ...floorsIn(eachMove).map(([metric, floor]) =>
      atLeast(`lowest ${metric}`, Math.min(...path.map((move) => move.measured?.[metric] ?? 0)), floor),
    ),
    ...floorsIn(average).map(([metric, floor]) => atLeast(`average ${metric}`, means[metric], floor)),
  ];
  if (maxCost !== undefined)
    gates.push({ name: 'cost', passed: cost <= maxCost + TOLERANCE, detail: `${cost}, may be ${maxCost}` });
  if (forbiddenTags.length > 0) gates.push(none('no forbidden tags', forbidden));
  return gates;
}
