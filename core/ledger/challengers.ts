// The rules by which a challenger becomes a family's champion. `stable` is the champion.
import type { Revision } from '../artifacts/artifact';
import { own } from '../collections';
import type { Hash } from '../names';
import { isConfirmed, whyUnconfirmed } from '../statistics/confirmation';
import { POLICY_ARTIFACT, type Challenger, type LibraryState } from './library';
import type { Payloads } from './receipts';

export function isFamily({ declarations }: LibraryState): boolean {
  return own(declarations, POLICY_ARTIFACT)?.needsProof === true;
}

export function championOf({ stable }: LibraryState): Revision | undefined {
  return own(stable, POLICY_ARTIFACT);
}

export function challengerIn({ challengers = [] }: LibraryState, policy: Hash): Challenger | undefined {
  return challengers.find(({ revision }) => revision.blob === policy);
}

/** The API signs an order as "TOKEN for SOMEONE", and both count. */
function peopleIn(by: string): string[] {
  return by.split(' for ').map((name) => name.trim().toLowerCase());
}

/** Why a verified benchmark receipt is not enough for `by` to promote its challenger; undefined if it is. */
export function objectionTo(
  library: LibraryState,
  { challenger, champion, look }: Payloads['benchmark'],
  by: string,
): string | undefined {
  const trainers = challengerIn(library, challenger)?.trainers;
  const test = library.recentLooks.find((each) => each.look === look)?.test;
  if (trainers === undefined || test === undefined) return 'the ledger no longer has that benchmark';
  if (championOf(library)?.blob === challenger) return 'that challenger is the champion already';
  if (championOf(library)?.blob !== champion)
    return 'the benchmark was against another champion. Run it again.';
  if (!isConfirmed(test)) return `the challenger did not beat the champion: ${whyUnconfirmed(test)}`;
  const trainer = peopleIn(by).find((person) => trainers.flatMap(peopleIn).includes(person));
  return trainer === undefined
    ? undefined
    : `${trainer} trained this challenger, so someone else must promote it`;
}
