import type { Declaration, Head, Revision } from '../artifacts/artifact';
import { own } from '../collections';
import { required } from '../errors';
import { dependantsOf } from '../governance/layers';
import { INITIAL_TRUST, trustAfter, type OracleSample } from '../governance/verifier';
import { canonicalJson } from '../json';
import type { Hash } from '../names';
import type { TestResult } from '../statistics/confirmation';
import type { Draft, Entry, LedgerRecord } from './records';

/** The id of a family's one artifact. */
export const POLICY_ARTIFACT = 'policy';

export interface Challenger {
  revision: Revision;
  trainers: string[];
  /** Of the latest leases under which it was entered. */
  fences: number[];
}

export interface KnownLook {
  look: number;
  question: Hash;
  contest?: string;
  rows?: Hash;
  test?: TestResult;
}

/** What a library's records add up to. Its size doesn't grow with their number. */
export interface LibraryState {
  records: number;
  lastHash: Hash | null;
  declarations: Record<string, Declaration>;
  sources: Record<string, Hash>;
  identityColumns: string[];
  splits: Hash | null;
  dev: Head;
  stable: Head;
  looks: number;
  recentLooks: KnownLook[];
  /** A blob that says how far looks have used each test row. */
  charges?: Hash;
  /** By artifact; how its trials have agreed with the oracle. */
  trust: Record<string, number>;
  /** The latest verdicts, to which the learned verifier is fitted. */
  oracleSamples: OracleSample[];
  /** For a family: who may train it, and its latest challengers. */
  lease?: { run: string; fence: number; expiresAt: number };
  challengers?: Challenger[];
  /** How often its champion has changed. */
  generation?: number;
}

export const EMPTY_LIBRARY: LibraryState = {
  records: 0,
  lastHash: null,
  declarations: {},
  sources: {},
  identityColumns: [],
  splits: null,
  dev: {},
  stable: {},
  looks: 0,
  recentLooks: [],
  trust: {},
  oracleSamples: [],
};

/** A question older than this many looks is asked again, at the price of a new look. */
const LOOKS_REMEMBERED = 100;
const SAMPLES_REMEMBERED = 100;
const CHALLENGERS_REMEMBERED = 100;
const FENCES_REMEMBERED = 4;

export function draftOf(library: LibraryState, operation: string, entry: Entry): Draft {
  return { number: library.records + 1, parent: library.lastHash, operation, entry };
}

export function applyRecord(library: LibraryState, record: LedgerRecord): LibraryState {
  const { entry } = record;
  const next: LibraryState = {
    ...library,
    records: record.number,
    lastHash: record.hash,
    dev: 'dev' in entry ? { ...library.dev, ...entry.dev } : library.dev,
    stable: 'stable' in entry ? { ...library.stable, ...entry.stable } : library.stable,
  };
  switch (entry.kind) {
    case 'open':
      return {
        ...next,
        declarations: { ...library.declarations, ...entry.declarations },
        sources: { ...library.sources, ...entry.sources },
        identityColumns: entry.identityColumns,
        splits: entry.splits,
      };
    case 'look':
      return {
        ...next,
        looks: entry.look,
        charges: entry.charges,
        recentLooks: [
          ...library.recentLooks,
          { look: entry.look, question: entry.question, contest: entry.contest, rows: entry.rows },
        ].slice(-LOOKS_REMEMBERED),
      };
    case 'spend':
      return { ...next, splits: entry.splits };
    case 'confirmation':
      return {
        ...next,
        recentLooks: library.recentLooks.map((known) =>
          known.look === entry.test.look ? { ...known, test: entry.test } : known,
        ),
      };
    case 'oracle':
    case 'audit': {
      const { artifacts, features, passed } = entry;
      const trust = artifacts.map((id) => [id, trustAfter(trustIn(library, [id]), passed)] as const);
      return {
        ...next,
        trust: { ...library.trust, ...Object.fromEntries(trust) },
        oracleSamples: [...library.oracleSamples, { features, passed }].slice(-SAMPLES_REMEMBERED),
      };
    }
    case 'promote':
    case 'rollback':
      return library.challengers ? { ...next, generation: (library.generation ?? 0) + 1 } : next;
    case 'lease':
      return { ...next, lease: { run: entry.run, fence: record.number, expiresAt: entry.expiresAt } };
    case 'challenger': {
      const { challengers = [] } = library;
      const known = challengers.find(({ revision }) => revision.blob === entry.policy);
      const challenger = {
        revision: required(next.dev[POLICY_ARTIFACT], 'policy'),
        trainers: entry.trainers,
        fences: [...(known?.fences ?? []), entry.fence].slice(-FENCES_REMEMBERED),
      };
      const others = challengers.filter((each) => each !== known);
      return {
        ...next,
        lease: undefined,
        challengers: [...others, challenger].slice(-CHALLENGERS_REMEMBERED),
      };
    }
    default:
      return next;
  }
}

/** That of the least trusted. */
export function trustIn({ trust }: LibraryState, artifacts: readonly string[]): number {
  return Math.min(...artifacts.map((id) => own(trust, id) ?? INITIAL_TRUST));
}

/** Whether making `head` stable would change a contract and leave behind an artifact that relies on it. */
export function splitsContract({ stable, declarations }: LibraryState, head: Head): boolean {
  const broken = Object.keys(head).filter((id) => head[id]?.contract !== own(stable, id)?.contract);
  return dependantsOf(declarations, broken).some((id) => own(head, id) === undefined);
}

/** How a run's declarations differ from the library's, if they do. */
export function disagreement(
  library: LibraryState,
  declared: Record<string, Declaration>,
): string | undefined {
  for (const [id, declaration] of Object.entries(declared)) {
    const recorded = own(library.declarations, id);
    if (recorded === undefined) continue;
    if (recorded.needsProof !== declaration.needsProof)
      return `"${id}" is ${recorded.needsProof ? '' : 'not '}a decision policy in this library. Name another library.`;
    for (const key of Object.keys(recorded) as (keyof Declaration)[]) {
      const [theirs, ours] = [canonicalJson(recorded[key]), canonicalJson(declaration[key])];
      if (theirs === ours) continue;
      return `artifacts.${id}.${key} is ${ours}, but the library declares ${theirs}. Match it, or name another library.`;
    }
  }
  return undefined;
}
