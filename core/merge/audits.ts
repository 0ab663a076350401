// L2 commits wait here for the oracle to look at them, out of the search's way.
import type { Head } from '../artifacts/artifact';
import { declared } from '../governance/layers';
import { auditPriority, chanceOfPassing } from '../governance/verifier';
import { trustIn, type LibraryState } from '../ledger/library';
import type { Hash } from '../names';

export interface Audit {
  /** The number of the commit's record. */
  commit: number;
  artifacts: string[];
  before: Head;
  after: Head;
  diff: Hash;
  features: number[];
}

const MOST_WAITING = 64;

export function blastRadiusOf(library: LibraryState, artifacts: readonly string[]): number {
  return Math.max(0, ...declared(library.declarations, artifacts).map(({ blastRadius }) => blastRadius));
}

/** Most urgent first, by blast radius × uncertainty ÷ trust as they stand now. The least urgent fall off the end. */
export function byUrgency(library: LibraryState, audits: readonly Audit[]): Audit[] {
  const chanceOf = chanceOfPassing(library.oracleSamples);
  const priority = ({ artifacts, features }: Audit): number =>
    auditPriority(blastRadiusOf(library, artifacts), chanceOf(features), trustIn(library, artifacts));
  return [...audits].sort((a, b) => priority(b) - priority(a)).slice(0, MOST_WAITING);
}
