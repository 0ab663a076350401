import { uniqWith } from 'es-toolkit/array';
import { folded } from '../../../core/text';
import type { GenesisEvent } from '../events';
import type { Genome } from '../genome';

export type Phase = 'propose' | 'critique' | 'spawn' | 'merge' | 'revise' | 'evolve' | 'vote';
export type Speech = 'propose' | 'critique' | 'revise' | 'vote';

export interface Seat {
  genome: Genome;
  /** Its first answer, given alone. Null if the agent failed. */
  opening: string | null;
  /** The scorer's, for the opening. No debater is shown it. */
  score?: number;
  final: string | null;
  /** Of the critiques of its opening. */
  severities: number[];
}

export interface Critique {
  by: number;
  of: number;
  point: string;
  topic: string;
  severity: number;
  complexity: number;
}

export interface Turn {
  speech: Speech;
  genome: string;
  text: string | null;
  ms: number;
  /** The rollout in which the agent itself failed. */
  failure?: string;
  /** It failed, or could not be read, and so counted for nothing. */
  isVoid: boolean;
}

export interface Transcript {
  id: string;
  depth: number;
  question: string;
  /** For a sub-debate: what its parent disputes. */
  point?: string;
  task?: number;
  seats: Seat[];
  turns: Turn[];
  critiques: Critique[];
  /** The critiques that may yet get a sub-debate, the gravest first. */
  disputes: Critique[];
  children: Transcript[];
  /** The opening of the sub-debate that is under way. */
  pending?: Transcript;
  events: GenesisEvent[];
  /** What it may still use, its sub-debates included. */
  left: { calls: number; ms: number };
  spent: { calls: number; ms: number };
  next: Phase | 'done';
  answer: string | null;
  hasMajority: boolean;
  /** A limit ended it before its vote. */
  wasCut: boolean;
}

export function seatFor(genome: Genome): Seat {
  return { genome, opening: null, final: null, severities: [] };
}

export function openDebate(
  terms: Pick<Transcript, 'id' | 'depth' | 'question' | 'point' | 'task' | 'left'>,
  genomes: readonly Genome[],
): Transcript {
  return {
    ...terms,
    seats: genomes.map(seatFor),
    turns: [],
    critiques: [],
    disputes: [],
    children: [],
    events: [],
    spent: { calls: 0, ms: 0 },
    next: 'propose',
    answer: null,
    hasMajority: false,
    wasCut: false,
  };
}

export function isSameAnswer(a: string | null, b: string | null): boolean {
  return a !== null && b !== null && folded(a) === folded(b);
}

/** The different answers that debaters now hold. */
export function answersIn({ seats }: Transcript): string[] {
  const finals = seats.flatMap(({ final }) => final ?? []);
  return uniqWith(finals, isSameAnswer);
}
