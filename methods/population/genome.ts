import { byText } from '../../core/collections';

/** What is inherited. */
export interface Genes {
  /** Each from 0 to 1. */
  traits: Record<string, number>;
  expertise: string[];
  baseModel: string;
  promptTemplate: string;
}

/** The parts of fitness, each from 0 to 1 in one debate. */
export interface Merits {
  win: number;
  evidence: number;
  novelty: number;
  consensus: number;
}

/** What is earned. `merits` are sums over its debates. */
export interface Standing {
  debates: number;
  merits: Merits;
  fitness: number;
  elo: number;
}

export interface Genome extends Genes, Standing {
  id: string;
  generation: number;
  parents: string[];
}

export const UNTESTED: Standing = {
  debates: 0,
  merits: { win: 0, evidence: 0, novelty: 0, consensus: 0 },
  fitness: 0,
  elo: 1500,
};

/** As if it had also lost this many debates, so that one lucky debate outranks no proven parent. */
const DOUBT = 3;

export function provenFitness({ fitness, debates }: Standing): number {
  return (fitness * debates) / (debates + DOUBT);
}

/** Best first. */
export function byRank<T extends Genome>(genomes: readonly T[]): T[] {
  return [...genomes].sort(
    (a, b) => provenFitness(b) - provenFitness(a) || b.debates - a.debates || byText(a.id, b.id),
  );
}
