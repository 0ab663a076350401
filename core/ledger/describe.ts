import type { Head } from '../artifacts/artifact';
import { dollars, whole } from '../figures';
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

export function describeChance(p: number): string {
  return p < 0.0001 ? 'p < 0.0001' : `p = ${p.toPrecision(2)}`;
}

export function describeAlpha(alpha: number): string {
  return `α = ${Number(alpha.toPrecision(2))}`;
}

function describeGain(
  { before, after, tasks, gain, interval, p, alpha }: NonNullable<TestResult['other']>,
  noun: string,
): string {
  return (
    `${before.toFixed(3)} → ${after.toFixed(3)} on ${counted(tasks, noun)}: gain ${signed(gain)} ` +
    `(95% interval ${signed(interval[0])} to ${signed(interval[1])}; ${describeChance(p)}, ${describeAlpha(alpha)})`
  );
}

export function describeTest(test: TestResult): string {
  const noun = test.rows === 'fresh' ? 'fresh task' : 'unseen task';
  return [describeGain(test, noun), ...describeSetbacks(test.setbacks)].join('; ');
}

/** What else a look found, and what would settle it. */
export function notesOnTest({ rows, other, perTask, rowsNeeded }: TestResult): string[] {
  const notes = [
    other &&
      `${rows === 'fresh' ? 'With the rows of earlier looks' : 'On the fresh rows alone'}: ${describeGain(other, 'task')}`,
    perTask && describeSaving(perTask),
    rowsNeeded !== undefined && `About ${whole(rowsNeeded)} fresh test rows would settle it.`,
  ];
  return notes.filter((note) => typeof note === 'string');
}

function describeSaving({ usd, tokens, seconds }: NonNullable<TestResult['perTask']>): string {
  const share = Math.round(100 * Math.abs(1 - usd.after / usd.before));
  const price =
    usd.before > 0 && usd.after > 0
      ? `${dollars(1000 * usd.before)} → ${dollars(1000 * usd.after)} for 1,000 tasks, ${usd.after <= usd.before ? `a saving of ${share}%` : `which is ${share}% more`}`
      : 'The saving in dollars needs a price for both models';
  return `${price}. A task takes ${whole(tokens.before)} → ${whole(tokens.after)} tokens and ${seconds.before.toFixed(2)} → ${seconds.after.toFixed(2)} s.`;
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
    case 'spend':
      return `Spend ${counted(entry.rows, 'test row')} of run ${entry.run}: they are training rows now ${signature(entry)}`;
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
