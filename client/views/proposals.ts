import { mapValues } from '../../core/collections';
import type { CardRecord, Outcome } from '../../core/merge/card';
import type { Hash } from '../../core/names';
import { lastWords } from '../../core/run/edit-reports';
import type { Effect } from '../../core/statistics/effect';
import { clipped } from '../../core/text';
import type { Archive } from '../../infra/store/archive';
import { readEach } from '../../infra/store/batches';
import { eventsOf, pageOf, type Page, type RunSource } from './sources';

export interface Proposal {
  id: Hash;
  /** By artifact. */
  texts: Record<string, string>;
  /** The ids of the training tasks that prompted it. */
  tasks: string[];
  reason?: string;
}

export interface SettledProposal extends Proposal {
  outcome: Outcome;
  calls: number;
  effect?: Effect;
}

const PROPOSALS_IN_PAGE = 25;
const MOST_CHARS = 4000;

export async function readProposal(archive: Archive, id: Hash): Promise<Proposal> {
  const { proposal, taskIds, result } = await archive.value<CardRecord>(id);
  return {
    id,
    texts: mapValues(proposal.texts, (text) => clipped(text, MOST_CHARS)),
    tasks: taskIds,
    reason: 'reason' in result ? result.reason : undefined,
  };
}

/** Latest first. */
export async function readProposals(
  source: RunSource,
  outcome: string | undefined,
  page: number,
): Promise<Page<SettledProposal>> {
  const settled = lastWords(await eventsOf(source)).filter(
    (each) => each.outcome === (outcome ?? each.outcome),
  );
  const shown = pageOf(settled.reverse(), page, PROPOSALS_IN_PAGE);
  const rows = await readEach(shown.rows, async (event) => {
    const proposal = await readProposal(source.archive, event.card);
    const { calls, effect, reason = proposal.reason } = event;
    return { ...proposal, outcome: event.outcome, calls, effect, reason };
  });
  return { ...shown, rows };
}
