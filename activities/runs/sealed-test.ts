import { z } from 'zod';
import { snapshotOf, type Head } from '../../core/artifacts/artifact';
import { required } from '../../core/errors';
import type { Look } from '../../core/ledger/records';
import type { Hash } from '../../core/names';
import { seededRandom } from '../../core/random';
import { isOfFamily } from '../../core/run/spec';
import { isConfirmed, type TestResult } from '../../core/statistics/confirmation';
import { hashValue } from '../../infra/store/hashing';
import { SCORING } from '../../methods/registry/activities';
import { askPolicy } from '../policies/ask-policy';
import { ruling } from '../policies/ruling';
import type { Services } from '../services';
import type { RunContext } from './run-context';
import { analyseRows } from './test-analysis';

/** Equal for looks that ask the same thing. A workflow can't hash, so this is a step. */
export function questionOf(
  _: Services,
  { before, after, testRows }: { before: Head; after: Head; testRows: Hash },
): Promise<Hash> {
  return Promise.resolve(hashValue([snapshotOf(before), snapshotOf(after), testRows]));
}

export interface TestInput {
  tested: Look;
  /** The trial that rolled the test out, or the answer that the library already had. */
  trial?: string;
  recorded?: TestResult;
}

/** The promotion policy is asked only about a confirmed gain: it can hold one back, but can't promote another. */
export async function concludeTest(
  context: RunContext,
  { tested, trial, recorded }: TestInput,
): Promise<{ test?: TestResult; promote: boolean; failure?: string }> {
  const { archive, records, spec } = context;
  const rows = trial === undefined ? [] : await records.results(trial);
  const setbacks = await SCORING[spec.method]?.setbacksIn(archive, rows);
  // Or whoever sets a family's budget could choose which scenarios count.
  const fewest = isOfFamily(spec) ? required(await records.opening(), 'opening').sizes.test : 1;
  const random = seededRandom(tested.question);
  const found = recorded ? undefined : await analyseRows(context, rows, { tested, random, fewest });
  const test = recorded ?? (found && { ...found, setbacks });
  const policy = spec.policies.promotion;
  if (test === undefined || !isConfirmed(test)) return { test, promote: false };
  if (typeof policy === 'string') return { test, promote: policy === 'confirmed' };

  const answer = await ruling(() =>
    askPolicy(context, 'promotion', { test }, z.object({ promote: z.boolean() })),
  );
  return 'value' in answer
    ? { test, promote: answer.value.promote }
    : { test, promote: false, failure: answer.failure };
}
