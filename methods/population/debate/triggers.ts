// When a debate gives birth to a new debater.
import type { Trigger } from '../config';
import { noveltyOf } from '../fitness';
import { byRank, type Genome } from '../genome';
import { isSameAnswer, type Critique, type Seat, type Transcript } from './transcript';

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
  const firstLeader = (test: (seat: Seat) => boolean): Genome[] => {
    const leader = seats.find((seat) => isLeading(seat) && test(seat));
    return leader ? [leader.genome] : [];
  };
  const convinced = ({ by, of }: Critique): Genome[] => {
    const [critic, author] = [seats[by], seats[of]];
    if (!critic || !author || !isLeading(critic) || !hasMoved(author)) return [];
    return isSameAnswer(author.final, critic.opening) ? [critic.genome, author.genome] : [];
  };
  const parentsFor: Record<Trigger, () => Genome[]> = {
    novelty: () => firstLeader((seat) => noveltyOf(seat, seats) >= HIGH.novelty),
    synergy: () => critiques.flatMap(convinced).slice(0, 2),
    performance: () =>
      firstLeader(({ genome }) => genome.fitness >= HIGH.fitness && genome.debates >= HIGH.debates),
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
