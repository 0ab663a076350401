// PUCT over a scenario's moves.
import { clamp, sum } from 'es-toolkit/math';
import { byText } from '../../core/collections';
import { required } from '../../core/errors';
import { seededRandom, type Random } from '../../core/random';
import { assess, composite, isPlayable, type Assessment } from './gates';
import { isBenched, priorsOf, tagsOf, valueOf, valueShare, type Policy } from './policy';
import { PHASES, type Move, type Scenario } from './scenario';

export const SIMULATIONS = { most: 4096, usual: 128 };

const EXPLORATION = 1.5;
const QUALITY_SHARE = 0.78;
const NOISE = { share: 0.18, concentration: 0.3 };
const DEAD_END = -1;

export interface SearchOptions {
  simulations: number;
  /** Seeds noise in the root's priors, so that the search explores. Without it there is no chance in a search. */
  noise?: string;
}

export interface Option {
  move: Move;
  prior: number;
}

export interface SearchNode {
  path: Move[];
  prior: number;
  visits: number;
  total: number;
  children: SearchNode[];
  /** Likeliest first. */
  untried: Option[];
  /** Present once the path is whole. */
  assessment?: Assessment;
}

export interface Search {
  root: SearchNode;
  /** The best path in the tree that passes every gate. Empty if there is none, which is an abstention. */
  path: Move[];
  assessment: Assessment;
  /** How many whole paths were judged. */
  evaluations: number;
  /** The path that the policy would take with no search breaks a hard constraint. */
  hardFailure: boolean;
}

export function search(scenario: Scenario, policy: Policy, { simulations, noise }: SearchOptions): Search {
  const game = new Game(scenario, policy);
  const root = game.nodeAt([], 1);
  if (noise !== undefined) root.untried = likeliestFirst(withNoise(root.untried, seededRandom(noise)));
  const proven: SearchNode[] = [];

  for (let simulation = 0; simulation < simulations; simulation++) {
    const visited = [root];
    let node = root;
    while (node.untried.length === 0 && node.children.length > 0) visited.push((node = mostPromising(node)));

    const option = node.untried.shift();
    const leaf = option && game.nodeAt([...node.path, option.move], option.prior);
    if (leaf) {
      node.children.push(leaf);
      visited.push(leaf);
      if (leaf.assessment?.feasible) proven.push(leaf);
    }
    const value = leaf ? game.estimate(leaf.path) : (node.assessment?.reward ?? DEAD_END);
    for (const each of visited) [each.visits, each.total] = [each.visits + 1, each.total + value];
  }

  const { path = [], assessment = assess(scenario, []) } = proven.sort(byMerit)[0] ?? {};
  const evaluations = game.assessments.size;
  return { root, path, assessment, evaluations, hardFailure: game.playOut([])?.feasible === false };
}

/** The rules of one scenario, as one policy sees them. */
class Game {
  readonly assessments = new Map<string, Assessment>();
  private readonly positions = new Map<string, { options: Option[]; greedy?: Option }>();

  constructor(
    private readonly scenario: Scenario,
    private readonly policy: Policy,
  ) {}

  nodeAt(path: Move[], prior: number): SearchNode {
    const assessment = path.length === PHASES.length ? this.assess(path) : undefined;
    const untried = [...this.positionAt(path).options];
    return { path, prior, visits: 0, total: 0, children: [], untried, assessment };
  }

  estimate(path: Move[]): number {
    const share = valueShare(this.policy);
    const played = this.playOut(path)?.reward ?? DEAD_END;
    return (1 - share) * played + share * valueOf(this.policy, tagsOf(path));
  }

  /** Completes a path with the moves that look best. Undefined at a dead end. */
  playOut(path: Move[]): Assessment | undefined {
    if (path.length === PHASES.length) return this.assess(path);
    const next = this.positionAt(path).greedy;
    return next && this.playOut([...path, next.move]);
  }

  /** What can be played depends only on the phase and the questions, so most paths share it. */
  private positionAt(path: Move[]): { options: Option[]; greedy?: Option } {
    const key = JSON.stringify(path.map(({ opens, resolves }) => opens ?? resolves));
    const known = this.positions.get(key);
    if (known) return known;
    const appeal = ({ move, prior }: Option): number =>
      QUALITY_SHARE *
        clamp(composite(this.scenario, move.predicted) - this.scenario.weights.cost * move.cost, 0, 1) +
      (1 - QUALITY_SHARE) * prior;
    const options = this.optionsAt(path);
    const position = { options, greedy: best(options, appeal, ({ move }) => move.id) };
    this.positions.set(key, position);
    return position;
  }

  private optionsAt(path: Move[]): Option[] {
    const moves = this.scenario.moves.filter(
      (move) => isPlayable(move, path) && !isBenched(this.policy, move),
    );
    const priors = priorsOf(this.policy, moves);
    return likeliestFirst(moves.map((move, index) => ({ move, prior: priors[index] ?? 0 })));
  }

  private assess(path: Move[]): Assessment {
    const key = JSON.stringify(path.map(({ id }) => id));
    const assessment = this.assessments.get(key) ?? assess(this.scenario, path);
    this.assessments.set(key, assessment);
    return assessment;
  }
}

function likeliestFirst(options: Option[]): Option[] {
  return options.sort((a, b) => b.prior - a.prior || byText(a.move.id, b.move.id));
}

/** A tie goes to the highest id. */
function best<T>(items: readonly T[], merit: (item: T) => number, idOf: (item: T) => string): T | undefined {
  let leader: { item: T; merit: number } | undefined;
  for (const item of items) {
    const own = merit(item);
    if (!leader || own > leader.merit || (own === leader.merit && idOf(item) > idOf(leader.item)))
      leader = { item, merit: own };
  }
  return leader?.item;
}

function mostPromising(parent: SearchNode): SearchNode {
  const reach = EXPLORATION * Math.sqrt(Math.max(1, parent.visits));
  const bound = ({ total, visits, prior }: SearchNode): number =>
    total / visits + (reach * prior) / (1 + visits);
  const child = best(parent.children, bound, ({ path }) => path.at(-1)?.id ?? '');
  return required(child, 'child');
}

function byMerit(a: SearchNode, b: SearchNode): number {
  const [first, second] = [required(a.assessment, 'assessment'), required(b.assessment, 'assessment')];
  return second.reward - first.reward || first.cost - second.cost || b.visits - a.visits;
}

function withNoise(options: Option[], random: Random): Option[] {
  const draws = options.map(() => smallGamma(NOISE.concentration, random));
  const total = sum(draws);
  return options.map(({ move, prior }, index) => ({
    move,
    prior: (1 - NOISE.share) * prior + (NOISE.share * (draws[index] ?? 0)) / total,
  }));
}

/** Jöhnk's method, for a shape below 1. jStat's sampler takes only a global generator. */
function smallGamma(shape: number, random: Random): number {
  while (true) {
    const [x, y] = [(1 - random()) ** (1 / shape), (1 - random()) ** (1 / (1 - shape))];
    if (x + y <= 1) return (-Math.log(1 - random()) * x) / (x + y) + Number.MIN_VALUE;
  }
}
