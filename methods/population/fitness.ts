import { sum } from 'es-toolkit/math';
import { plus } from '../../core/budget/usage';
import { folded } from '../../core/text';
import { isSameAnswer, type Seat, type Transcript } from './debate/transcript';
import type { Merits, Standing } from './genome';

const WEIGHTS: Merits = { win: 0.4, evidence: 0.2, novelty: 0.2, consensus: 0.2 };
const ELO_STEP = 32;

export function fitnessOf(merits: Merits, debates: number): number {
  return debates === 0
    ? 0
    : sum((Object.keys(WEIGHTS) as (keyof Merits)[]).map((part) => WEIGHTS[part] * merits[part])) / debates;
}

function wordsIn(text: string): Set<string> {
  return new Set(folded(text).match(/[\p{L}\p{N}]+/gu));
}

function overlap(a: string, b: string): number {
  const [first, second] = [wordsIn(a), wordsIn(b)];
  const all = new Set([...first, ...second]).size;
  return all === 0 ? Number(folded(a) === folded(b)) : (first.size + second.size - all) / all;
}

/** One less its largest share of words in common with another opening answer. */
export function noveltyOf(seat: Seat, seats: readonly Seat[]): number {
  const { opening } = seat;
  if (opening === null) return 0;
  const others = seats.flatMap((other) => (other === seat ? [] : (other.opening ?? [])));
  return 1 - Math.max(0, ...others.map((other) => overlap(opening, other)));
}

/** All are judged on the opening answer, which is the genome's own. A wrong one can earn at most 0.2, and a right one at least 0.4. */
export function meritsOf(seat: Seat, { seats, answer }: Transcript): Merits {
  const { opening, final, score, severities } = seat;
  if (opening === null) return { win: 0, evidence: 0, novelty: 0, consensus: 0 };
  // Free text is reworded as it is revised, and then it is the final answers that the vote was between.
  const prevailed = Number(
    isSameAnswer(seats.some((each) => isSameAnswer(each.opening, answer)) ? opening : final, answer),
  );
  const rightness = score ?? 1;
  return {
    win: score ?? prevailed,
    evidence: 1 - sum(severities) / Math.max(1, severities.length),
    novelty: rightness * noveltyOf(seat, seats),
    consensus: rightness * prevailed,
  };
}

/** Each debater's standing after a debate. Elo takes it as a match with each of the others, decided by `win`. */
export function standingsAfter(
  transcript: Transcript,
  standingOf: (seat: Seat) => Standing,
): [id: string, Standing][] {
  const players = transcript.seats.map((seat) => ({
    id: seat.genome.id,
    before: standingOf(seat),
    merits: meritsOf(seat, transcript),
  }));
  return players.map((player) => {
    const surprises = players
      .filter((other) => other !== player)
      .map(
        (other) =>
          (1 + Math.sign(player.merits.win - other.merits.win)) / 2 -
          1 / (1 + 10 ** ((other.before.elo - player.before.elo) / 400)),
      );
    const debates = player.before.debates + 1;
    const merits = plus(player.before.merits, player.merits);
    const elo = player.before.elo + (ELO_STEP * sum(surprises)) / Math.max(1, surprises.length);
    return [player.id, { debates, merits, fitness: fitnessOf(merits, debates), elo }];
  });
}
