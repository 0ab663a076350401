import type { Head } from '../artifacts/artifact';
import { shortHash } from '../names';
import { describeSetbacks, isConfirmed, type TestResult } from '../statistics/confirmation';
import type { Effect } from '../statistics/effect';
import type { Tally } from '../statistics/tally';
import { counted } from '../text';
import type { Entry } from './records';

export function signed(value: number, digits = 3): string {
  return `${value < 0 ? '-' : '+'}${Math.abs(value).toFixed(digits)}`;
}

export function describeTally({ before, after, pairs, estimated }: Tally): string {
  if (estimated) return `an estimated ${signed((after - before) / pairs)} on ${counted(pairs, 'task')}`;
  return `${(before / pairs).toFixed(3)} → ${(after / pairs).toFixed(3)} over ${counted(pairs, 'pair')}`;
}

export function describeEffect({
  effect,
  interval: [low, high],
}: Pick<Effect, 'effect' | 'interval'>): string {
  return `${signed(effect)} [${signed(low)}, ${signed(high)}]`;
}

export function describeTest({
  before,
  after,
  tasks,
  gain,
  interval,
  p,
  alpha,
  setbacks,
}: TestResult): string {
  const chance = p < 0.0001 ? 'p < 0.0001' : `p = ${p.toPrecision(2)}`;
  return (
    `${before.toFixed(3)} → ${after.toFixed(3)} on ${counted(tasks, 'unseen task')}: gain ${signed(gain)} ` +
    `(95% interval ${signed(interval[0])} to ${signed(interval[1])}; ${chance}, α = ${Number(alpha.toPrecision(2))})` +
    describeSetbacks(setbacks)
      .map((each) => `; ${each}`)
      .join('')
  );
}

function describeHead(head: Head): string {
  return Object.entries(head)
    .map(([id, { version }]) => `${id} v${version}`)
    .join(', ');
}

function signature({ by, reason }: { by: string; reason?: string }): string {
  return `(by ${by}${reason === undefined ? '' : `: ${reason}`})`;
}

/** Undefined for an entry of a method's own. */
export function describeSharedEntry(entry: Entry): string | undefined {
  switch (entry.kind) {
    case 'open':
      return Object.keys(entry.dev).length > 0
        ? `Start run ${entry.run} with ${describeHead(entry.dev)}`
        : `Record the splits and files of run ${entry.run}`;
    case 'commit':
      if (entry.isTidying)
        return `Tidy ${describeHead(entry.dev)}: take out ${counted(entry.cards.length, 'edit')} that earned nothing`;
      return `Commit ${describeHead(entry.dev)}: ${counted(entry.cards.length, 'edit')}, ${entry.tally.estimated ? '' : 'validation '}${describeTally(entry.tally)}`;
    case 'adopt':
      return `Adopt ${describeHead(entry.dev)}: ${entry.reason}`;
    case 'abort':
      return `Abort ${entry.aborted}: ${entry.reason}`;
    case 'oracle':
      return `The oracle ${entry.passed ? 'passes' : 'refuses'} change ${shortHash(entry.diff)} to ${entry.artifacts.join(', ')}: ${describeTally(entry.tally)}`;
    case 'audit': {
      const revert =
        Object.keys(entry.dev).length > 0
          ? `reverted in ${describeHead(entry.dev)}`
          : 'rewritten since, so not reverted';
      return `Audit of #${entry.commit}: ${describeTally(entry.tally)}; ${entry.passed ? 'passed' : `failed, ${revert}`}`;
    }
    case 'review':
      return `${entry.approved ? 'Approve' : 'Reject'} change ${shortHash(entry.diff)} to ${entry.artifacts.join(', ')} ${signature(entry)}`;
    case 'promote':
      return `Promote ${describeHead(entry.stable)}${entry.proof ? ` on look ${entry.proof.look}` : ''} ${signature(entry)}`;
    case 'rollback':
      return `Roll back to ${describeHead(entry.stable)} ${signature(entry)}`;
    case 'look':
      return `Take look ${entry.look} at the test split: ${describeHead(entry.before)} against ${describeHead(entry.after)}`;
    case 'confirmation': {
      const moved = Object.keys(entry.stable).length > 0 ? `; stable is ${describeHead(entry.stable)}` : '';
      return `${isConfirmed(entry.test) ? 'Confirmed' : 'Unconfirmed'}: ${describeTest(entry.test)}${moved}`;
    }
    case 'lease':
      return `Lease the family to run ${entry.run} (by ${entry.by})`;
    case 'challenger':
      return `Challenger ${shortHash(entry.policy)}, from ${counted(entry.experience, 'experience receipt')} (trained by ${entry.trainers.join(', ')})`;
    default:
      return undefined;
  }
}
