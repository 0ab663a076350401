// What a sealed test will be able to confirm, before anything is paid for.
import { describeAlpha } from '../ledger/describe';
import { counted } from '../text';
import { smallestConfirmableGain } from './confirmation';
import { alphaOfLevel, testsOf, type Reach, type TestReach } from './looks';
import { fewestRowsToMatch } from './non-inferiority';

/** `charges` has the levels that each row of the test has used up, least first. */
export function reachOf(charges: number[], look: number, margin: number | undefined): Reach {
  const [first, all] = testsOf(charges, (levels) => levels === 0, 1 + (charges.at(-1) ?? 0));
  const of = ({ rows: { length }, alpha }: typeof first): TestReach => ({
    tasks: length,
    alpha,
    smallestGain: smallestConfirmableGain(length, alpha) ?? null,
  });
  const fewestToMatch = margin === undefined ? undefined : fewestRowsToMatch(margin, first.alpha);
  return { ...of(first), look, all: all && of(all), fewestToMatch };
}

export function describeReach(reach: Reach): string[] {
  const { look, all, fewestToMatch } = reach;
  const line = ({ tasks, alpha, smallestGain }: TestReach, noun: string): string => {
    const gain =
      smallestGain === null
        ? 'too few to confirm any gain'
        : `enough to confirm a gain of about ${smallestGain.toFixed(2)} or more`;
    const match = `where a match takes at least ${fewestToMatch ?? 0}, and more if the models differ on some`;
    return `${counted(tasks, noun)} (look ${look}, ${describeAlpha(alpha)}), ${fewestToMatch ? match : gain}`;
  };
  if (all) return [line(reach, 'fresh task'), ...(fewestToMatch ? [] : [`or all ${line(all, 'task')}`])];
  const advice = `Earlier looks have used these rows. New ones would be tested at ${describeAlpha(alphaOfLevel(1))}.`;
  return [line(reach, 'task'), ...(reach.alpha < alphaOfLevel(1) ? [advice] : [])];
}
