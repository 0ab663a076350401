// A debate, one phase at a time: propose → critique → (spawn → merge)… → revise → evolve → vote.
import { sum } from 'es-toolkit/math';
import { minus, plus } from '../../../core/budget/usage';
import { range } from '../../../core/collections';
import { required } from '../../../core/errors';
import { seededRandom } from '../../../core/random';
import { folded } from '../../../core/text';
import { Breeder } from '../breeder';
import type { BreedingRules, DebateRules } from '../config';
import { byRank, type Genome } from '../genome';
import { SPEECHES } from '../records';
import { critiqueIn, floorFor, subQuestion, targetOf, voteIn, type Floor } from './speeches';
import {
  answersIn,
  isSameAnswer,
  openDebate,
  seatFor,
  type Phase,
  type Speech,
  type Transcript,
  type Turn,
} from './transcript';
import { triggerIn } from './triggers';

export interface DebateContext {
  breeding: BreedingRules;
  debate: DebateRules;
  /** Together with a debate's id, it decides who is bred there. */
  seed: string | number;
  /** Only an opening at the top is scored. */
  speak(
    genome: Genome,
    floor: Floor,
    seat: number,
  ): Promise<Pick<Turn, 'text' | 'ms' | 'failure'> & { score?: number }>;
}

const SPECIALISTS = 2;
const MOST_SUB_DEBATES = 2;

/** Holds the next phase. `settled` is the sub-debate that a merge waits for. */
export async function advance(
  before: Transcript,
  context: DebateContext,
  settled?: Transcript,
): Promise<Transcript> {
  if (before.next === 'done') return before;
  const debate = JSON.parse(JSON.stringify(before)) as Transcript;

  const next = await PHASES[before.next](debate, context, settled);
  const turns = debate.turns.slice(before.turns.length);
  use(debate, { calls: turns.length, ms: sum(turns.map(({ ms }) => ms)) });
  const isOver = debate.left.ms <= 0 || debate.left.calls < debate.seats.length;
  debate.wasCut = next !== 'done' && next !== 'merge' && isOver;
  debate.next = debate.wasCut ? conclude(debate) : next;
  return debate;
}

type Next = Transcript['next'];

const PHASES: Record<
  Phase,
  (debate: Transcript, context: DebateContext, settled?: Transcript) => Next | Promise<Next>
> = {
  async propose(debate, context) {
    for (const seat of debate.seats.keys()) await open(debate, context, seat);
    return answersIn(debate).length > 1 ? 'critique' : conclude(debate);
  },

  async critique(debate, context) {
    for (const by of debate.seats.keys()) {
      const of = targetOf(debate, by);
      const critique = await hear(debate, context, 'critique', by, critiqueIn);
      if (critique === undefined) continue;
      debate.critiques.push({ ...critique, by, of });
      debate.seats[of]?.severities.push(critique.severity);
    }
    const { maxDepth, spawnThreshold, minComplexity } = context.debate;
    const grave = debate.critiques.filter(
      ({ severity, complexity }) =>
        debate.depth < maxDepth && severity >= spawnThreshold && complexity >= minComplexity,
    );
    const distinct = new Map(
      grave.sort((a, b) => b.severity - a.severity).map((critique) => [folded(critique.point), critique]),
    );
    debate.disputes = [...distinct.values()].slice(0, MOST_SUB_DEBATES);
    return afterDispute(debate);
  },

  spawn(debate, context) {
    const dispute = required(debate.disputes.shift(), 'dispute');
    const id = `${debate.id}.${debate.children.length + 1}`;
    const depth = debate.depth + 1;
    const domain = context.breeding.expertise.find((each) =>
      folded(`${dispute.topic} ${dispute.point}`).includes(folded(each)),
    );
    const isExpert = ({ expertise }: Genome): number =>
      Number(domain !== undefined && expertise.includes(domain));
    const parents = byRank(debate.seats.map(({ genome }) => genome)).sort(
      (a, b) => isExpert(b) - isExpert(a),
    );
    const breeder = breederFor(context, id);
    const births = range(SPECIALISTS).map(() =>
      breeder.breed(parents, { origin: 'specialist', debate: id, domain }),
    );
    const specialists = births.map(({ genome }) => genome);
    debate.events.push(...births.flatMap(({ events }) => events), {
      kind: 'fractal_spawn',
      debate: id,
      parent: debate.id,
      depth,
      point: dispute.point,
      specialists: specialists.map((each) => each.id),
    });
    const left = { calls: spareCalls(debate), ms: debate.left.ms / 2 };
    const question = subQuestion(debate, dispute);
    debate.pending = openDebate(
      { id, depth, left, task: debate.task, point: dispute.point, question },
      specialists,
    );
    return 'merge';
  },

  merge(debate, _, settled) {
    const child = required(settled, 'sub-debate');
    delete debate.pending;
    debate.children.push(child);
    debate.events.push(...child.events, {
      kind: 'fractal_merge',
      debate: child.id,
      parent: debate.id,
      success: child.hasMajority,
    });
    use(debate, child.spent);
    return afterDispute(debate);
  },

  async revise(debate, context) {
    // Each revises against the same table, whatever its place at it.
    const finals: (string | undefined)[] = [];
    for (const seat of debate.seats.keys())
      finals.push(await hear(debate, context, 'revise', seat, (text) => text));
    for (const [index, seat] of debate.seats.entries()) seat.final = finals[index] ?? seat.final;
    const hasRoom = debate.depth === 0 && debate.left.calls >= 2 * debate.seats.length + 2;
    return hasRoom && triggerIn(debate, context.debate.triggers) ? 'evolve' : beforeVote(debate);
  },

  async evolve(debate, context) {
    const { trigger, parents } = required(triggerIn(debate, context.debate.triggers), 'trigger');
    const { genome, events } = breederFor(context, debate.id).breed(parents, {
      origin: trigger,
      debate: debate.id,
    });
    debate.events.push(...events);
    await open(debate, context, debate.seats.push(seatFor(genome)) - 1);
    return beforeVote(debate);
  },

  async vote(debate, context) {
    const answers = answersIn(debate);
    const votes: number[] = [];
    for (const seat of debate.seats.keys())
      votes.push((await hear(debate, context, 'vote', seat, (text) => voteIn(text, answers.length))) ?? -1);
    return conclude(debate, votes);
  },
};

function use(debate: Transcript, used: Transcript['spent']): void {
  debate.left = minus(debate.left, used);
  debate.spent = plus(debate.spent, used);
}

function breederFor({ breeding, seed }: DebateContext, debate: string): Breeder {
  return new Breeder(breeding, seededRandom(seed, 'debate', debate));
}

/** What is left once its own revisions and votes are set aside, with the turns of the phase that is ending. */
function spareCalls(debate: Transcript): number {
  const unbilled = debate.next === 'critique' ? debate.seats.length : 0;
  return debate.left.calls - unbilled - 2 * debate.seats.length;
}

function afterDispute(debate: Transcript): Next {
  return debate.disputes.length > 0 && spareCalls(debate) >= SPEECHES * SPECIALISTS ? 'spawn' : 'revise';
}

function beforeVote(debate: Transcript): Next {
  return answersIn(debate).length > 1 ? 'vote' : conclude(debate);
}

async function open(debate: Transcript, context: DebateContext, index: number): Promise<void> {
  const seat = required(debate.seats[index], 'seat');
  seat.opening = seat.final = (await hear(debate, context, 'propose', index, (text) => text)) ?? null;
}

/** A reply that can't be read is void, and is not asked for again. */
async function hear<T>(
  debate: Transcript,
  context: DebateContext,
  speech: Speech,
  index: number,
  read: (text: string) => T | undefined,
): Promise<T | undefined> {
  const seat = required(debate.seats[index], 'seat');
  const { text, score, ...turn } = await context.speak(seat.genome, floorFor(speech, debate, index), index);
  const meaning = text?.trim() ? read(text.trim()) : undefined;
  if (speech === 'propose') seat.score = score;
  debate.turns.push({ speech, genome: seat.genome.id, text, ...turn, isVoid: meaning === undefined });
  return meaning;
}

/** Most votes win, and then most holders. With no vote, each debater counts for its own answer. */
function conclude(debate: Transcript, votes?: number[]): 'done' {
  const tallies = answersIn(debate).map((answer, index) => {
    const holders = debate.seats.filter(({ final }) => isSameAnswer(final, answer)).length;
    return { answer, holders, votes: votes ? votes.filter((vote) => vote === index).length : holders };
  });
  const [winner] = tallies.sort((a, b) => b.votes - a.votes || b.holders - a.holders);
  debate.answer = winner?.answer ?? null;
  debate.hasMajority = (winner?.votes ?? 0) > debate.seats.length / 2;

  return 'done';
}
