import { snapshotOf, type Contents } from '../../core/artifacts/artifact';
import { applyDiff, currentValue, fuse, type Diff } from '../../core/artifacts/diff';
import { withoutFence } from '../../core/artifacts/reply-text';
import { vetResult } from '../../core/artifacts/vetting';
import type { Paid } from '../../core/budget/metering';
import { required } from '../../core/errors';
import { settle, type Settlement } from '../../core/merge/card';
import type { Candidate, Ticket } from '../../core/merge/messages';
import type { Hash } from '../../core/names';
import { mergePrompt } from '../../core/search/proposer-prompts';
import type { Repeatability } from '../../core/trial/determinism';
import { hashValue } from '../../infra/store/hashing';
import { screenCard } from '../exploration/screen';
import { diffOf, stageCandidate } from '../library/cards';
import { paidStep, type PaidInput, type Step } from '../metering/paid-step';
import { readContents } from '../runs/run-context';
import type { Services } from '../services';
import { askForText } from './proposers';

export interface Composition {
  /** Absent if no card is left, or the budget ended first. */
  candidate?: Candidate;
  dropped: Settlement[];
  gains?: Record<Hash, number>;
}

/** The part of making a candidate that the run pays for: screening L1 and stale cards, one at a time, and merging rivals. */
export function compose(
  services: Services,
  input: PaidInput<{ ticket: Ticket; repeatability: Repeatability }>,
): Promise<Paid<Composition>> {
  const { ticket } = input;
  const composition: Composition = { dropped: [] };
  return paidStep(services, input, composition, async (step) => {
    const contents = await readContents(step, snapshotOf(ticket.head));
    const diffs = new Map<Hash, Diff>();
    for (const card of ticket.cards) {
      const again =
        ticket.rescreen.includes(card.id) && (await screenCard(step, ticket.head, card, input.repeatability));
      if (again) composition.gains = { ...composition.gains, [card.id]: again.gain };
      if (!again || again.passed) diffs.set(card.id, await diffOf(step, card));
      else if (card.unscreened) composition.dropped.push(...settle([card], 'screened-out', again.reason));
      else composition.dropped.push(...settle([card], 'stale', `on the new head ${again.reason}`));
    }
    for (const group of ticket.rivals) {
      composition.dropped.push(
        ...(await mergeRivals(
          step,
          contents,
          diffs,
          group.filter((id) => diffs.has(id)),
        )),
      );
    }
    if (diffs.size > 0) composition.candidate = await stageCandidate(step, contents, [...diffs.values()]);
  });
}

/** Gives all rivals the merged diff. If the model's text is of no use, the best of them stands alone. */
async function mergeRivals(
  step: Step,
  contents: Contents,
  diffs: Map<Hash, Diff>,
  group: Hash[],
): Promise<Settlement[]> {
  const { proposer, artifacts } = step.spec;
  if (group.length < 2 || proposer?.kind !== 'model') return [];
  const edits = group.map((id) => required(diffs.get(id)?.edits[0], 'edit'));
  const best = required(edits[0], 'edit');

  const prompt = mergePrompt(
    currentValue(contents, best, artifacts),
    edits.map((edit) => edit.after ?? ''),
  );
  const call = { id: hashValue([step.meter.terms.payer, group]), part: 'merge', opens: 'merge' as const };
  const { answer } = await askForText(step, call, proposer, prompt);
  const after = typeof answer === 'string' ? withoutFence(answer) : null;
  const merged: Diff = { edits: [{ ...best, after }], breaking: group.some((id) => diffs.get(id)?.breaking) };
  const whole = fuse([merged, ...diffs.values()]);

  const usable =
    after?.trim() &&
    after !== currentValue(contents, best, artifacts) &&
    after === currentValue(applyDiff(contents, merged, artifacts), best, artifacts) &&
    vetResult(whole, contents, artifacts) === undefined;
  if (usable) {
    for (const id of group) diffs.set(id, merged);
    return [];
  }
  for (const id of group.slice(1)) diffs.delete(id);
  return settle(
    group.slice(1).map((id) => ({ id })),
    'conflict',
    'it could not be merged with a better rewrite of the same text',
  );
}
