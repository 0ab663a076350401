import { onlyAdds, type Diff } from '../artifacts/diff';
import type { ArtifactRules } from '../artifacts/rules';
import type { Proposal } from '../artifacts/vetting';
import { own } from '../collections';
import { placesOf } from '../strategies/passages';

/**
 * Whether a rewrite has worked the additions that it was shown into its own text. Edits that are still being measured
 * would then ride along in each of its proposals, so such a proposer is better shown the head alone.
 */
export function absorbs(
  { texts }: Proposal,
  shown: readonly Diff[],
  rules: Record<string, ArtifactRules>,
): boolean {
  return shown
    .filter(onlyAdds)
    .flatMap(({ edits }) => edits)
    .some(({ artifact, after }) => {
      const rewrite = own(rules, artifact)?.strategy === 'single-slot' ? own(texts, artifact) : undefined;
      return rewrite !== undefined && rewrite !== '' && placesOf(rewrite, after ?? '').length === 0;
    });
}
