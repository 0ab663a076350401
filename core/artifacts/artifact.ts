import { mapValues, own } from '../collections';
import type { Hash } from '../names';

export type StrategyName = 'single-slot' | 'append-rules' | 'keyed-rules' | 'file-tree';

/** What a library knows of an artifact besides its content. All runs that share the library must agree on it. */
export interface Declaration {
  strategy: StrategyName;
  blastRadius: number;
  frozen: boolean;
  /** A person has to approve each change. */
  approval: boolean;
  /** The artifacts whose contract this one relies on. */
  dependsOn: string[];
  /** A decision policy: `stable` moves only on the receipt of a benchmark. */
  needsProof?: true;
}

/** One version of one artifact. */
export interface Revision {
  version: number;
  blob: Hash;
  /** The contract's major version. Two revisions are compatible when it is equal. */
  contract: number;
}

/** The revision of each artifact on a branch. Its versions are the branch's version vector. */
export type Head = Record<string, Revision>;

/** Content alone, committed or not: what a rollout runs on. */
export type Snapshot = Record<string, Hash>;

/** The text of each artifact in a snapshot. */
export type Contents = Record<string, string>;

export function snapshotOf(head: Head): Snapshot {
  return mapValues(head, (revision) => revision.blob);
}

export function sameContent(a: Head, b: Head): boolean {
  const ids = Object.keys({ ...a, ...b });
  return ids.every((id) => own(a, id)?.blob === own(b, id)?.blob);
}

/** Staleness η: how many versions `head` is past `base`, on the artifact that moved most. */
export function lagBehind(head: Head, base: Head): number {
  const lags = Object.entries(base).map(([id, { version }]) => (own(head, id)?.version ?? 0) - version);
  return Math.max(0, ...lags);
}

/** How many changes a head has been through. */
export function ageOf(head: Head): number {
  return Object.values(head).reduce((total, { version }) => total + version - 1, 0);
}
