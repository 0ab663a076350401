// What a run has changed, and which of its edits made each line.
import { applyDiff } from '../../core/artifacts/diff';
import type { CardRecord } from '../../core/merge/card';
import type { Hash } from '../../core/names';
import { differing, linesIn } from '../../core/results/nearness';
import { lastWords } from '../../core/run/edit-reports';
import type { Effect } from '../../core/statistics/effect';
import { clipped } from '../../core/text';
import { readEach } from '../../infra/store/batches';
import { diffHeads, type ArtifactDiff } from '../library/diffs';
import { contentsOf, eventsOf, type RunSource } from './sources';

export interface KeptEdit {
  id: Hash;
  text: string;
  effect?: Effect;
  /** The lines that it added or took out. */
  lines: string[];
}

export interface Changes {
  diffs: ArtifactDiff[];
  edits: KeptEdit[];
}

const MOST_PATCH_CHARS = 300_000;
const MOST_TEXT_CHARS = 300;

export async function readChanges(source: RunSource): Promise<Changes> {
  const { archive, spec, stored } = source;
  const diffs = await diffHeads(archive, spec.artifacts, stored.start?.head ?? stored.head, stored.head);
  const kept = lastWords(await eventsOf(source)).filter(({ outcome }) => outcome === 'committed');
  const edits = await readEach(kept, async ({ card, effect }) => {
    const { base, proposal, result } = await archive.value<CardRecord>(card);
    const diff = 'refused' in result ? { edits: [], breaking: false } : result;
    const before = await contentsOf(source, base);
    // A folder's content is JSON, so there the lines are those of the files that the edit names.
    const lines = [
      ...differing(linesIn(before), linesIn(applyDiff(before, diff, spec.artifacts))),
      ...diff.edits.flatMap((edit) => [
        ...differing(linesIn({ text: edit.before ?? '' }), linesIn({ text: edit.after ?? '' })),
      ]),
    ];
    const text = clipped(Object.values(proposal.texts).join('\n\n'), MOST_TEXT_CHARS);
    return { id: card, text, effect, lines: [...new Set(lines)].filter((line) => line.trim() !== '') };
  });
  return { diffs: diffs.map((diff) => ({ ...diff, patch: clipped(diff.patch, MOST_PATCH_CHARS) })), edits };
}
