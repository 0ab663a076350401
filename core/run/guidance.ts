// What a run tells its search: where the head is, which artifacts want proposals, and what it can expect to spend.
import { ageOf } from '../artifacts/artifact';
import { canonicalJson } from '../json';
import type { StopReason } from './events';
import { callsLeftForSearch } from './leasing';
import type { RunGuidance } from './messages';
import { withSpendingOf } from './spending';
import { mergeHasAnswered, type Child, type RunState } from './state';
import { oracleIsSpent } from './tickets';

/** An estimate of the calls that are left is sent again only when it has moved by this share of them. */
const WORTH_TELLING = 1 / 16;

export function guide(state: RunState, child: Child, ending: StopReason | undefined): void {
  const { settings, search, merge, head } = state;
  const { guidance: known, cardsReceived = 0 } = child;
  const left = callsLeftForSearch(state);
  const allowance = child.lease.usage.calls + left;
  const calls = (withSpendingOf(state.settledSpending, state.children).search?.calls ?? 0) + left;
  const isAlone = !state.children.some(({ handedOver }) => handedOver);
  // A successor already counts the steps that it has inherited, so what they spend is no news to it.
  const budget =
    known && (!isAlone || Math.abs(known.allowance - allowance) <= WORTH_TELLING * left)
      ? known
      : { allowance, calls };
  const isStuck = (id: string): boolean =>
    merge.approvals.some(({ artifacts }) => artifacts.includes(id)) ||
    (settings.gated.includes(id) && oracleIsSpent(state));

  const guidance: RunGuidance = {
    version: known?.version ?? search.guided,
    head,
    editable: settings.editable.filter((id) => !isStuck(id)),
    ending,
    missedTarget: search.validation?.headAge === ageOf(head) && !reachedTarget(state),
    isMerging:
      merge.working ||
      (!mergeHasAnswered(state) && (known?.isMerging === true || cardsReceived !== known?.cardsReceived)),
    slots: settings.concurrency,
    allowance: budget.allowance,
    calls: budget.calls,
    answers: [...search.answers],
    cardsReceived,
    isAlone,
  };
  // Answers that the search has heard drop off the list, which is no news.
  const hasNewAnswer = (search.answers.at(-1)?.number ?? 0) > (known?.answers.at(-1)?.number ?? 0);
  if (
    known &&
    !hasNewAnswer &&
    canonicalJson({ ...guidance, answers: known.answers }) === canonicalJson(known)
  )
    return;
  child.guidance = { ...guidance, version: ++search.guided };
  child.guidanceChanged = true;
  // Guidance travels with a grant.
  delete child.lease.lastGrant;
}

export function reachedTarget({ search: { validation }, settings, head }: RunState): boolean {
  return (
    validation?.headAge === ageOf(head) && validation.complete && validation.score >= settings.target - 1e-9
  );
}
