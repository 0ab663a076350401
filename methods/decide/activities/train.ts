import { chunk } from 'es-toolkit/array';
import { sum } from 'es-toolkit/math';
import type { Step } from '../../../activities/metering/paid-step';
import type { RunContext } from '../../../activities/runs/run-context';
import { range } from '../../../core/collections';
import { InputError } from '../../../core/errors';
import { canonicalJson } from '../../../core/json';
import type { Payloads } from '../../../core/ledger/receipts';
import { shortHash, type Hash } from '../../../core/names';
import { Ledger } from '../../../infra/ledger/ledger';
import { experienceNames } from '../../../infra/receipts/receipts';
import { hashValue } from '../../../infra/store/hashing';
import { outcomeOf } from '../decision';
import { rounded } from '../gates';
import { learn, lessonOf, passesOver, type Lesson } from '../learning';
import { parsePolicy, policyText, type Policy } from '../policy';
import { search } from '../puct';
import type { Training } from '../records';
import { contentOf, type Scenario } from '../scenario';
import { leaseLost } from '../steering';
import { decisionSpecOf, readPolicy, receiptsOf } from './family-context';
import { inTurn, searchWith } from './searches';

/** `search` is equal for equal searches. */
type Studied = { search: Hash; scenario: Hash; lesson: Lesson } | keyof Training['refused'];

const RECEIPTS_IN_PAGE = 100;
const MOST_SCENARIOS_IN_FIT = 100;

/** Blobs that each name a page of the family's experience. */
export async function listExperience({ archive, spec }: RunContext): Promise<Hash[]> {
  const names = await experienceNames(archive, spec.settings.library);
  return Promise.all(chunk(names, RECEIPTS_IN_PAGE).map((page) => archive.putValue(page)));
}

export async function studyExperience(step: Step, input: { fence: number; page: Hash }): Promise<Hash> {
  await assertLease(step, input.fence);
  const receipts = await receiptsOf(step);
  const trainable = new Set((await step.tasks.tasks('train')).map(({ identity }) => identity));
  const studied: Studied[] = [];
  for (const name of await step.archive.value<string[]>(input.page)) {
    step.meter.yieldIfDue();
    const experience = await receipts.experience(name);
    if (typeof experience === 'string') studied.push(experience);
    else studied.push(trainable.has(experience.identity) ? await study(step, experience) : 'hidden');
  }
  return step.archive.putValue(studied);
}

/** A search is believed only if running it again gives the same path and reward. */
async function study(step: Step, experience: Payloads['experience']): Promise<Studied> {
  const scenario = await step.archive.value<Scenario>(experience.scenario);
  const found = await searchWith(step, scenario, experience.policy, experience);
  const { path, reward } = outcomeOf(found);
  if (canonicalJson([path, reward]) !== canonicalJson([experience.path, experience.reward])) return 'false';
  const { identity, policy, simulations, noise } = experience;
  return {
    search: hashValue([identity, scenario.moves.map(contentOf), policy, simulations, noise ?? null]),
    scenario: experience.scenario,
    lesson: lessonOf(scenario, found, (move) => shortHash(hashValue(contentOf(move)))),
  };
}

export async function fitPolicy(
  step: Step,
  input: { fence: number; policy: Hash; lessons: Hash[] },
): Promise<Training> {
  await assertLease(step, input.fence);
  const [distinct, refused] = [new Map<Hash, Exclude<Studied, string>>(), {} as Training['refused']];
  for (const page of input.lessons) {
    for (const each of await step.archive.value<Studied[]>(page)) {
      const fault = typeof each === 'string' ? each : distinct.has(each.search) && 'repeated';
      if (fault) refused[fault] = (refused[fault] ?? 0) + 1;
      else if (typeof each !== 'string') distinct.set(each.search, each);
    }
  }
  if (distinct.size === 0)
    throw new InputError(
      input.lessons.length === 0
        ? 'there is no experience to train on. Raise the budget or decide.episodes, so that one episode can end.'
        : `there is no verified experience to train on (refused: ${JSON.stringify(refused)})`,
    );

  // By content, so that the policy doesn't depend on which worker was quickest.
  const studied = [...distinct.keys()].sort().flatMap((key) => distinct.get(key) ?? []);
  const [lessons, before] = [studied.map(({ lesson }) => lesson), await readPolicy(step, input.policy)];
  let learned = before;
  for (const pass of range(passesOver(lessons.length)))
    learned = await learn(learned, lessons, `${step.spec.settings.seed}/${pass}`, inTurn);
  const text = policyText(learned);
  const seen = [...new Set(studied.map(({ scenario }) => scenario))].slice(0, MOST_SCENARIOS_IN_FIT);
  const fit = {
    scenarios: seen.length,
    before: await meanReward(step, before, seen),
    after: await meanReward(step, parsePolicy(text), seen),
  };
  return { policy: await step.archive.putBlob(text), experience: lessons.length, refused, fit };
}

async function meanReward(step: Step, policy: Policy, scenarios: Hash[]): Promise<number> {
  const [{ simulations }, rewards] = [decisionSpecOf(step), [] as number[]];
  for (const blob of scenarios) {
    const scenario = await step.archive.value<Scenario>(blob);
    rewards.push(await inTurn(() => search(scenario, policy, { simulations }).assessment.reward));
  }
  return rounded(sum(rewards) / rewards.length);
}

/** This only saves work. The check that counts is the merge workflow's, as it writes the challenger. */
async function assertLease({ archive, spec }: Step, fence: number): Promise<void> {
  const { lease } = await new Ledger(archive, spec.settings.library).state();
  if (lease?.fence !== fence) throw new InputError(leaseLost(lease?.run));
}
