import { rounded, type Gate } from './gates';
import type { Search, SearchNode } from './puct';
import type { Move, Scenario } from './scenario';

/** What a search came to, in brief. It is a rollout's output. */
export interface Outcome {
  /** Move ids. Empty if the search found no path that passes every gate. */
  path: string[];
  status: 'committed' | 'abstained';
  /** From -1 to 1. */
  reward: number;
  /** Always true: a search returns a proven path, or abstains. */
  feasible: boolean;
  /** The path that the policy would take with no search breaks a hard constraint. */
  hardFailure: boolean;
}

export interface DecisionNode {
  /** A place in the list; null for the root. */
  parent: number | null;
  move: string | null;
  prior: number;
  visits: number;
  /** The mean of the values that passed through it. */
  value: number;
  /** For a whole path. */
  reward?: number;
  failedGates?: string[];
}

/** What `ratchet decide --json` prints. */
export interface Decision extends Outcome {
  scenario: string;
  goal?: string;
  cost: number;
  /** Empty for an abstention. */
  gates: Gate[];
  simulations: number;
  evaluations: number;
  /** Every move that the search could choose from. */
  moves: Move[];
  /** Parents come before their children. */
  tree: DecisionNode[];
  /** What went wrong with actors, the assessor or checks. */
  warnings: string[];
  /** With a config: the run that made it, the name of its policy, and the id of its experience receipt. */
  run?: string;
  policy?: string;
  receipt?: string;
}

/** What an allow-listed command showed. */
export interface Evidence {
  command: string;
  arguments: string[];
  passed: boolean;
  /** Why it didn't pass. */
  problem?: string;
  output: string;
  /** The SHA-256 of each file that was asked for. */
  artifacts: Record<string, string>;
  ms: number;
  /** A move cites it as `receipt://ID`. */
  receipt: string;
}

export function outcomeOf({ path, assessment: { reward, feasible }, hardFailure }: Search): Outcome {
  const status = path.at(-1)?.kind === 'commit' ? 'committed' : 'abstained';
  return { path: path.map(({ id }) => id), status, reward, feasible, hardFailure };
}

export function decisionOf({ name, goal, moves }: Scenario, found: Search, warnings: string[]): Decision {
  const tree: DecisionNode[] = [];
  const add = (node: SearchNode, parent: number | null): void => {
    const { path, prior, visits, total, assessment, children } = node;
    const place = tree.length;
    tree.push({
      parent,
      move: path.at(-1)?.id ?? null,
      prior: rounded(prior),
      visits,
      value: rounded(total / visits),
      reward: assessment?.reward,
      failedGates: assessment?.gates.filter(({ passed }) => !passed).map((gate) => gate.name),
    });
    for (const child of children) add(child, place);
  };
  add(found.root, null);
  const { cost, gates } = found.assessment;
  return {
    ...outcomeOf(found),
    scenario: name,
    goal,
    cost,
    gates,
    simulations: found.root.visits,
    evaluations: found.evaluations,
    moves,
    tree,
    warnings,
  };
}
