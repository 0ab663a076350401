// When a debate gives birth to a new debater.
import { noveltyOf } from '../fitness';
import { byRank, type Genome } from '../genome';
import type { Trigger } from '../vocabulary';
import { isSameAnswer, type Seat, type Transcript } from './transcript';

const HIGH = { fitness: 0.7, debates: 4, novelty: 0.8 };

/** The first trigger that the revised answers pull, and the parents that it chooses. */
export function triggerIn(
  transcript: Transcript,
  enabled: readonly Trigger[],
): { trigger: Trigger; parents: Genome[] } | undefined {
  const { seats, critiques } = transcript;
  const following = (answer: string | null): number =>
    seats.filter(({ final }) => isSameAnswer(final, answer)).length;
  const isLeading = ({ opening, score = 1 }: Seat): boolean =>
    score > 0 && following(opening) > seats.length / 2;
  const hasMoved = ({ opening, final }: Seat): boolean => opening !== null && !isSameAnswer(opening, final);
  const first = (found: Seat | undefined): Genome[] => (found ? [found.genome] : []);
  const parentsFor: Record<Trigger, () => Genome[]> = {
    novelty: () => first(seats.find((seat) => isLeading(seat) && noveltyOf(seat, seats) >= HIGH.novelty)),
    synergy: () =>
      critiques
        .map(({ by, of }) => [seats[by], seats[of]] as const)
        .flatMap(([critic, author]) =>
          critic &&
          author &&
          isLeading(critic) &&
          hasMoved(author) &&
          isSameAnswer(author.final, critic.opening)
            ? [critic.genome, author.genome]
            : [],
        )
        .slice(0, 2),
    performance: () =>
      first(
        seats.find(
          (seat) =>
            isLeading(seat) && seat.genome.fitness >= HIGH.fitness && seat.genome.debates >= HIGH.debates,
        ),
      ),
    stagnation: () =>
      seats.some(hasMoved) || seats.some(({ final }) => following(final) > seats.length / 2)
        ? []
        : byRank(seats.map(({ genome }) => genome)).slice(0, 1),
  };
  return (Object.keys(parentsFor) as Trigger[])
    .filter((trigger) => enabled.includes(trigger))
    .map((trigger) => ({ trigger, parents: parentsFor[trigger]() }))
    .find(({ parents }) => parents.length > 0);
}
