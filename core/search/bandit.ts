// UCB over task cluster × artifact: episodes go where they have lately turned up cards.
import { own, range, sum } from '../collections';
import { required } from '../errors';

export interface Arm {
  pulls: number;
  /** A moving mean, since a cluster that has been fixed yields no more. */
  reward: number;
  /** How many of the cluster's tasks it has drawn. */
  cursor: number;
}

export type Arms = Record<string, Arm>;

const EXPLORATION = 0.3;
const WEIGHT_OF_NEWS = 0.3;

/** The pull counts at once, so that lanes which choose at the same moment spread out. Untried arms go first. */
export function pullArm(
  arms: Arms,
  clusters: number,
  artifacts: readonly string[],
): { cluster: number; artifact: string; arm: Arm } {
  const total = sum(Object.values(arms).map(({ pulls }) => pulls));
  const options = range(clusters).flatMap((cluster) =>
    artifacts.map((artifact) => ({
      cluster,
      artifact,
      arm: own(arms, `${cluster}/${artifact}`) ?? { pulls: 0, reward: 0.5, cursor: 0 },
    })),
  );
  const bound = ({ arm }: { arm: Arm }): number =>
    arm.pulls === 0 ? Infinity : arm.reward + EXPLORATION * Math.sqrt(Math.log(total) / arm.pulls);
  const chosen = options.reduce(
    (best, next) => (bound(next) > bound(best) ? next : best),
    required(options[0], 'arm'),
  );
  chosen.arm.pulls++;
  arms[`${chosen.cluster}/${chosen.artifact}`] = chosen.arm;
  return chosen;
}

export function rewardArm(arm: Arm, reward: number): void {
  arm.reward += WEIGHT_OF_NEWS * (reward - arm.reward);
}
