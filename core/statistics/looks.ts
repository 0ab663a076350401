// The sealed test's error rate is charged to the rows that a look uses, and not to the library.

/** How many levels each test row has used up, by identity. A row that no look has used is absent. */
export type Charges = ReadonlyMap<string, number>;

/** The rows of one look, by identity. */
export interface LookRows {
  /** The level of the test on all of them. Fresh rows also have a test of their own, at the first level. */
  level: number;
  fresh: string[];
  used: string[];
}

export interface TestReach {
  tasks: number;
  alpha: number;
  /** Null if no gain at all could be confirmed. */
  smallestGain: number | null;
}

/** Where fresh and used rows are mixed, it is the fresh rows' test, and `all` is the other. */
export interface Reach extends TestReach {
  look: number;
  all?: TestReach;
  /** With `match`: the rows that it takes if both models score the same on each. */
  fewestToMatch?: number;
}

/** A row meets each level at most once, and the levels add up to 5%. */
export function alphaOfLevel(level: number): number {
  return level === 1 ? 0.04 : 0.01 / (level * (level - 1));
}

export function rowsOfLook(identities: readonly string[], charges: Charges): LookRows {
  const distinct = [...new Set(identities)].sort();
  return {
    level: 1 + distinct.reduce((most, identity) => Math.max(most, charges.get(identity) ?? 0), 0),
    fresh: distinct.filter((identity) => !charges.has(identity)),
    used: distinct.filter((identity) => charges.has(identity)),
  };
}

export function charged(charges: Charges, { level, fresh, used }: LookRows): Charges {
  return new Map([...charges, ...[...fresh, ...used].map((identity) => [identity, level] as const)]);
}

/** A test that its budget keeps short takes the first rows, so those should be the least used. */
export function leastChargedFirst<Task extends { identity: string }>(
  tasks: readonly Task[],
  charges: Charges,
): Task[] {
  return tasks.toSorted((a, b) => (charges.get(a.identity) ?? 0) - (charges.get(b.identity) ?? 0));
}

/** How many wins in a row it takes to reach α. */
export function fewestWins(alpha: number): number {
  return Math.ceil(-Math.log2(alpha));
}

export interface PlannedTest<Row> {
  rows: Row[];
  alpha: number;
  /** Set when a look has both tests. */
  of?: 'fresh' | 'all';
}

/** One test, or two where fresh and used rows are mixed. The fresh rows' comes first. */
export function testsOf<Row>(
  rows: Row[],
  isFresh: (row: Row) => boolean,
  level: number,
): [PlannedTest<Row>] | [PlannedTest<Row>, PlannedTest<Row>] {
  const [first, alpha] = [alphaOfLevel(1), alphaOfLevel(level)];
  const fresh = rows.filter(isFresh);
  if (fresh.length === rows.length) return [{ rows, alpha: first }];
  if (fresh.length < fewestWins(first)) return [{ rows, alpha }];
  return [
    { rows: fresh, alpha: first, of: 'fresh' },
    { rows, alpha, of: 'all' },
  ];
}
