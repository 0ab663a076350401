import type { Contents } from '../artifacts/artifact';
import { appliedWhole, onlyAdds, type Diff } from '../artifacts/diff';
import type { ArtifactRules } from '../artifacts/rules';
import { vetChange } from '../artifacts/vetting';

/**
 * The head with as many of the edits as fit together, so that one which didn't apply is never scored as if it had.
 * `stale` are those that don't apply to the head even alone.
 */
export function buildVariant(
  head: Contents,
  edits: readonly { id: string; diff: Diff }[],
  rules: Record<string, ArtifactRules>,
): { contents: Contents; applied: string[]; stale: string[] } {
  const stages: { id: string; contents: Contents }[] = [];
  const stale: string[] = [];
  for (const { id, diff } of edits) {
    const contents = appliedWhole(stages.at(-1)?.contents ?? head, diff, rules);
    if (contents) stages.push({ id, contents });
    else if (appliedWhole(head, diff, rules) === undefined) stale.push(id);
  }
  const sound = stages.slice(
    0,
    stages.findLastIndex(({ contents }) => !vetChange(head, contents, rules)) + 1,
  );
  // The first was applied to the head itself.
  if (sound.length === 0 && stages[0]) stale.push(stages[0].id);
  return { contents: sound.at(-1)?.contents ?? head, applied: sound.map(({ id }) => id), stale };
}

/** What a hook proposer is shown, so that it doesn't propose again what is being measured. */
export function withAdditions(
  head: Contents,
  diffs: readonly Diff[],
  rules: Record<string, ArtifactRules>,
): Contents {
  return buildVariant(
    head,
    diffs.filter(onlyAdds).map((diff) => ({ id: '', diff })),
    rules,
  ).contents;
}
