// A run's side of `method: decide`: practise, take the family's lease, train, and enter the challenger.
import { isOutOfBudget } from '../../core/budget/lease-book';
import { testTaskCount } from '../../core/budget/reserves';
import { required } from '../../core/errors';
import { POLICY_ARTIFACT } from '../../core/ledger/library';
import type { Steering } from '../../core/method/method';
import { startSearch } from '../../core/run/adoption';
import { searcherOf } from '../../core/run/children';
import { isOutOfTime } from '../../core/run/leasing';
import { mergeHasAnswered, note, openingOf, tellMerge, type RunState } from '../../core/run/state';
import { fail, isAborted, stop } from '../../core/run/transitions';
import { SPLITS } from '../../core/tasks/task';
import { isOneRequest, type DecisionNews } from './records';
import type { Work } from './search';

const ASK_EVERY_MS = 1000;

export const decideSteering: Steering = {
  // The two sides of a pair share their actors' moves.
  budgeting: ({ decision }) => ({ extraCallsInPair: decision?.callsPerScenario, isTestWhole: true }),
  neededSplits: ({ decision, confirm }) =>
    SPLITS.filter((split) => (split === 'train' ? decision?.job === 'train' : split === 'test' && confirm)),
  startedFrom: ({ decision }) => decision?.start,
  // Its search is free to redo, so a run that had stopped goes through it again.
  restore: (state, { decision }) =>
    void Object.assign(state, {
      stopReason: undefined,
      error: undefined,
      decision: decision?.training && { training: decision.training },
    }),
  steer: steerDecision,
  receive(state, news: DecisionNews) {
    const progress = (state.decision ??= {});
    if (!('answered' in news)) return void Object.assign(progress, news);
    progress.answer = news.answered.answer;
    tellMerge(state, { type: 'append', entries: news.answered.entries });
  },
  hearFromLibrary(state, event) {
    const progress = (state.decision ??= {});
    if (event.type === 'leased') progress.fence = event.fence;
    else if (event.type === 'entered') progress.challenger = event.challenger;
    else if (event.type === 'fenced-off') fail(state, leaseLost(event.holder));
    else if (progress.waitsFor !== event.holder) {
      progress.waitsFor = event.holder;
      note(state, event);
    }
  },
  // A benchmark is on all hidden scenarios or is void. After a restart, what is journalled costs nothing again.
  testPairs(state) {
    const hasChallenger = state.settings.decision?.challenger ?? state.decision?.challenger;
    return hasChallenger ? testTaskCount(state.settings, openingOf(state).sizes) : 0;
  },
  look({ settings, decision }) {
    const { challenger: policy = decision?.training?.policy, attempts = 0 } = settings.decision ?? {};
    return { challenge: policy === undefined ? undefined : { policy, attempts } };
  },
  // A family's benchmark promotes nothing. It leaves a receipt, for someone other than the trainer to present.
  async conclude(state, ask) {
    const tested = state.look?.tested;
    if (tested === undefined || state.test === undefined || isAborted(state)) return;
    const receipt = await ask('certifyBenchmark', { tested });
    if ('failure' in receipt) fail(state, receipt.failure);
    else (state.decision ??= {}).receipt = receipt.value;
  },
  status({ look, decision, opening }) {
    const { training, answer, receipt, challenger } = decision ?? {};
    // Other trainers move `dev`, so a run reports its own challenger, or else the policy that it used.
    const head = look?.tested?.after ?? challenger ?? opening?.head ?? {};
    return { head, decision: decision && { training, answer, receipt } };
  },
};

function steerDecision(state: RunState): void {
  const [settings, progress] = [required(state.settings.decision, 'job'), (state.decision ??= {})];
  const parent = required(openingOf(state).head[POLICY_ARTIFACT], 'policy').blob;
  const startJob = (): void =>
    startSearch(state, { settings, policy: parent, fence: progress.fence, next: 0 } satisfies Work);
  const child = searcherOf(state);
  if (child) {
    // Training itself is free, so it makes the most of whatever practice was paid for.
    const isSpent = isOutOfTime(state, {}) || isOutOfBudget(child.lease);
    child.stopped ||= isSpent && progress.fence === undefined;
  } else if (!mergeHasAnswered(state)) return;
  else if (settings.job === 'benchmark' || (progress.answer ?? progress.challenger)) stop(state, 'target');
  else if (isOneRequest(settings) || !(progress.practised ?? progress.training)) startJob();
  else if (progress.fence === undefined) {
    if (progress.waitsFor !== undefined && isOutOfTime(state, {})) return stop(state, 'budget');
    if (state.activeMs < (progress.askedAt ?? -Infinity) + ASK_EVERY_MS) return;
    progress.askedAt = state.activeMs;
    tellMerge(state, { type: 'lease', by: settings.by, ms: settings.leaseMs });
  } else if (progress.training === undefined) startJob();
  else {
    const { policy, experience } = progress.training;
    if (policy === parent) progress.challenger = openingOf(state).head;
    else
      tellMerge(state, { type: 'enter', fence: progress.fence, by: settings.by, policy, parent, experience });
  }
}

export function leaseLost(holder: string | undefined): string {
  return `its lease on the family was taken over${holder === undefined ? '' : ` by run ${holder}`}, so its policy is refused. Its experience is kept: train again.`;
}
