// UCB over clusters of tasks: rollouts go where they have lately turned up failures.
import { sum } from 'es-toolkit/math';
import { range } from '../../core/collections';

export interface Arm {
  pulls: number;
  /** A moving mean, since a cluster that has been fixed yields no more. */
  reward: number;
  /** How many of the cluster's tasks it has drawn. */
  cursor: number;
}

export type Arms = Record<number, Arm>;

const EXPLORATION = 0.3;
const WEIGHT_OF_NEWS = 0.3;

/** The pull counts at once, so that steps which are planned at the same moment spread out. Untried arms go first. */
export function pullCluster(arms: Arms, clusters: number): { cluster: number; arm: Arm } {
  const total = sum(Object.values(arms).map(({ pulls }) => pulls));
  const bounds = range(clusters).map((cluster) => {
    const arm = arms[cluster];
    return arm ? arm.reward + EXPLORATION * Math.sqrt(Math.log(total) / arm.pulls) : Infinity;
  });
  const cluster = bounds.indexOf(Math.max(...bounds));
  const arm = (arms[cluster] ??= { pulls: 0, reward: 0.5, cursor: 0 });
  arm.pulls++;
  return { cluster, arm };
}

export function rewardCluster(arms: Arms, cluster: number, reward: number): void {
  const arm = arms[cluster];
  if (arm) arm.reward += WEIGHT_OF_NEWS * (reward - arm.reward);
}
