// A run's side of `method: decide`: practise, take the family's lease, train, and enter the challenger.
import type { Head } from '../artifacts/artifact';
import { isOutOfBudget } from '../budget/lease-book';
import { testTaskCount } from '../budget/reserves';
import { isErrand, type DecisionNews, type Training } from '../decisions/jobs';
import { POLICY_ARTIFACT } from '../decisions/policy';
import { required } from '../errors';
import type { FamilyEvent } from '../merge/messages';
import type { Hash } from '../names';
import { isOutOfTime } from './leasing';
import { mergeHasAnswered, note, openingOf, tellMerge, type RunState } from './state';
import { fail, stop } from './standing';
import { addHolder, explorerOf } from './holders';

export interface DecisionProgress {
  practised?: boolean;
  /** `activeMs` when it last asked for the lease. */
  askedAt?: number;
  waitsFor?: string;
  fence?: number;
  training?: Training;
  challenger?: Head;
  /** A blob with a decision, or with what a command showed. */
  answer?: Hash;
  /** The benchmark's. */
  receipt?: string;
}

const ASK_EVERY_MS = 1000;

export function steerDecision(state: RunState): void {
  const [settings, progress] = [required(state.settings.decision, 'job'), (state.decision ??= {})];
  const child = explorerOf(state);
  if (child) {
    // Training itself is free, so it makes the most of whatever practice was paid for.
    const isSpent = isOutOfTime(state, {}) || isOutOfBudget(child.lease);
    child.stopped ||= isSpent && progress.fence === undefined;
  } else if (!mergeHasAnswered(state)) return;
  else if (settings.job === 'benchmark' || (progress.answer ?? progress.challenger)) stop(state, 'target');
  else if (isErrand(settings) || !(progress.practised ?? progress.training)) addHolder(state);
  else if (progress.fence === undefined) {
    if (progress.waitsFor !== undefined && isOutOfTime(state, {})) return stop(state, 'budget');
    if (state.activeMs < (progress.askedAt ?? -Infinity) + ASK_EVERY_MS) return;
    progress.askedAt = state.activeMs;
    tellMerge(state, { type: 'lease', by: settings.by, ms: settings.leaseMs });
  } else if (progress.training === undefined) addHolder(state);
  else {
    const { policy, experience } = progress.training;
    const parent = required(openingOf(state).head[POLICY_ARTIFACT], 'policy').blob;
    if (policy === parent) progress.challenger = openingOf(state).head;
    else
      tellMerge(state, { type: 'enter', fence: progress.fence, by: settings.by, policy, parent, experience });
  }
}

/** A benchmark is on all hidden scenarios or is void. After a restart, what is journalled costs nothing again. */
export function pairsInBenchmark(state: RunState): number {
  const hasChallenger = state.settings.decision?.challenger ?? state.decision?.challenger;
  return hasChallenger ? testTaskCount(state.settings, openingOf(state).sizes) : 0;
}

export function receiveDecisionNews(state: RunState, news: DecisionNews | undefined): void {
  const progress = (state.decision ??= {});
  if (news === undefined) return stop(state, 'budget');
  if (!('errand' in news)) return void Object.assign(progress, news);
  progress.answer = news.errand.answer;
  tellMerge(state, { type: 'chronicle', events: news.errand.entries });
}

export function receiveFamilyEvent(state: RunState, event: FamilyEvent): void {
  const progress = (state.decision ??= {});
  if (event.type === 'leased') progress.fence = event.fence;
  else if (event.type === 'entered') progress.challenger = event.challenger;
  else if (event.type === 'fenced-off') fail(state, leaseLost(event.holder));
  else if (progress.waitsFor !== event.holder) {
    progress.waitsFor = event.holder;
    note(state, event);
  }
}

export function leaseLost(holder: string | undefined): string {
  return `its lease on the family was taken over${holder === undefined ? '' : ` by run ${holder}`}, so its policy is refused. Its experience is kept: train again.`;
}

/** Other trainers move `dev`, so a run reports its own challenger, or else the policy that it used. */
export function headOfDecision({ look, decision, opening }: RunState): Head {
  return look?.tested?.after ?? decision?.challenger ?? opening?.head ?? {};
}
