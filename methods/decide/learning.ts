// Offline training: a policy is fitted to what earlier searches found.
import { chunk } from 'es-toolkit/array';
import { clamp, sum } from 'es-toolkit/math';
import { byText, groupBy, mapValues } from '../../core/collections';
import { required } from '../../core/errors';
import { seededRandom, shuffled } from '../../core/random';
import { composite } from './gates';
import {
  isBenched,
  MOST_NAMES,
  priorsOf,
  tagsOf,
  valueOf,
  WEIGHT_LIMIT,
  type Candidate,
  type Policy,
} from './policy';
import type { Search, SearchNode } from './puct';
import type { Move, Scenario } from './scenario';

interface Choice extends Candidate {
  /** Half of it is its share of the position's visits, and half goes to the move that was chosen. */
  share: number;
  /** The best that the search proved after this move, or else its estimate. */
  reward: number;
}

/** What one verified search has to teach. */
export interface Lesson {
  positions: { pathTags: string[]; choices: Choice[] }[];
  /** `move` is equal for equal moves, so that seeing one again is no new evidence about its actor. */
  observations: { move: string; actor: string; quality: number }[];
}

const RATES = { prior: 0.18, value: 0.12 };
const BENCHING = { fewestMoves: 8, deviations: 1.64, below: 0.58 };
/** A small body of experience is gone over until it has made this many updates. */
const FEWEST_LESSONS = 48;
const LESSONS_IN_TURN = 32;

export function lessonOf(scenario: Scenario, { root, path }: Search, nameOf: (move: Move) => string): Lesson {
  const positions: Lesson['positions'] = [];
  let node: SearchNode | undefined = root;
  for (const chosen of path) {
    const { children, untried }: SearchNode = required(node, 'position');
    const visits = sum(children.map((child) => child.visits));
    const choices = children.map((child): Choice => {
      const { actor, tags, prior } = required(child.path.at(-1), 'move');
      const share = (child.visits / visits + Number(child.path.at(-1) === chosen)) / 2;
      return { actor, tags, prior, share, reward: bestBelow(child) ?? child.total / child.visits };
    });
    // Until every move has been tried, the visits only repeat the priors.
    if (untried.length === 0)
      positions.push({ pathTags: tagsOf(path.slice(0, path.indexOf(chosen))), choices });
    node = children.find((child) => child.path.at(-1) === chosen);
  }
  const observations = scenario.moves.flatMap((move) =>
    move.measured
      ? [{ move: nameOf(move), actor: move.actor, quality: composite(scenario, move.measured) }]
      : [],
  );
  return { positions, observations };
}

function bestBelow({ assessment, children }: SearchNode): number | undefined {
  const rewards = [assessment?.reward, ...children.map(bestBelow)].filter((reward) => reward !== undefined);
  return rewards.length > 0 ? Math.max(...rewards) : undefined;
}

export function passesOver(lessons: number): number {
  return Math.ceil(FEWEST_LESSONS / Math.max(1, lessons));
}

/** One pass over the lessons. That can take a minute, so each stretch of it goes through `inTurn`. */
export async function learn(
  from: Policy,
  lessons: readonly Lesson[],
  seed: string,
  inTurn: (stretch: () => void) => unknown = (stretch) => stretch(),
): Promise<Policy> {
  const tags = Object.assign(
    Object.create(null) as Policy['tags'],
    mapValues(from.tags, (weights) => ({ ...weights })),
  );
  const policy: Policy = { ...from, tags, actors: actorsIn(lessons) };
  const nudge = (names: readonly string[], key: 'prior' | 'value', by: number): void => {
    for (const name of names) {
      const weights = (tags[name] ??= { prior: 0, value: 0 });
      weights[key] = limited(weights[key] + by / names.length);
    }
  };

  const takeIn = ({ positions }: Lesson): void => {
    for (const { pathTags, choices: all } of positions) {
      // The policy will never be offered a benched actor's moves, so the others share the visits.
      const choices = all.filter((choice) => !isBenched(policy, choice));
      const shares = sum(choices.map(({ share }) => share));
      const priors = priorsOf(policy, choices);
      for (const [index, choice] of choices.entries()) {
        nudge(tagsOf([choice]), 'prior', RATES.prior * (choice.share / shares - (priors[index] ?? 0)));
        // Moves that were not chosen count too, or every path would be expected to end well.
        const after = [...new Set([...pathTags, ...choice.tags])];
        const value = valueOf(policy, after);
        const error = RATES.value * (choice.reward - value) * (1 - value ** 2);
        policy.bias = limited(policy.bias + error / choices.length);
        nudge(after, 'value', error);
      }
      policy.updates++;
    }
  };
  for (const stretch of chunk(shuffled(lessons, seededRandom(seed)), LESSONS_IN_TURN))
    await inTurn(() => stretch.forEach(takeIn));
  return { ...policy, tags: strongest(tags, ({ prior, value }) => Math.abs(prior) + Math.abs(value)) };
}

/** Judged afresh from all the experience, so that a benched actor whose moves improve comes back. */
function actorsIn(lessons: readonly Lesson[]): Policy['actors'] {
  const distinct = new Map(
    lessons.flatMap(({ observations }) => observations.map((each) => [each.move, each])),
  );
  const actors = [...groupBy(distinct.values(), ({ actor }) => actor)].map(([actor, seen]) => {
    const [wins, count] = [1 + sum(seen.map(({ quality }) => quality)), 2 + seen.length];
    const mean = wins / count;
    const upper = mean + BENCHING.deviations * Math.sqrt((mean * (1 - mean)) / (count + 1));
    const benched = seen.length >= BENCHING.fewestMoves && upper < BENCHING.below;
    return [actor, { reliability: limited(clamp(mean, 0.01, 0.99)), benched }] as const;
  });
  return strongest(Object.fromEntries(actors), ({ reliability }) => Math.abs(reliability - 0.5));
}

function limited(weight: number): number {
  return Math.round(clamp(weight, -WEIGHT_LIMIT, WEIGHT_LIMIT) * 1e6) / 1e6;
}

function strongest<T>(record: Record<string, T>, strength: (value: T) => number): Record<string, T> {
  const entries = Object.entries(record).sort(([a, x], [b, y]) => strength(y) - strength(x) || byText(a, b));
  return Object.fromEntries(entries.slice(0, MOST_NAMES));
}
