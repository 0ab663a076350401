// How slots divide the work: by section of an artifact, or by stage of a pipeline.
import type { ArtifactRules } from '../artifacts/rules';
import { byText, own } from '../collections';
import { folderIn, textOf } from '../files/folder';
import { globMatcher } from '../files/paths';
import { folded } from '../text';

/** The keys of section `turn` mod S, out of an artifact's sorted keys. */
export function sectionOf(rules: ArtifactRules, content: string, sections: number, turn: number): string[] {
  const editableFiles = (): string[] =>
    Object.entries(folderIn(content)).flatMap(([path, file]) =>
      textOf(file) === null || globMatcher(rules.frozenFiles ?? [])(path) ? [] : [path],
    );
  const keys = (rules.keys?.map(folded) ?? editableFiles()).sort(byText);
  const count = Math.min(sections, keys.length);
  return keys.filter((_, index) => index % count === turn % count);
}

/** Artifacts in the order in which a task passes through them: each after those that it depends on. */
export function stagesOf(artifacts: Record<string, { dependsOn: string[] }>): string[] {
  const seen = new Set<string>();
  const order: string[] = [];
  const visit = (id: string): void => {
    if (seen.has(id)) return;
    seen.add(id);
    own(artifacts, id)?.dependsOn.forEach(visit);
    order.push(id);
  };
  Object.keys(artifacts).forEach(visit);
  return order;
}

/** Later stages were fed its bad output, so only the earliest failing one is to blame. If none says so, the last is. */
export function blame(
  stages: readonly string[],
  scores: Record<string, number>,
  solvedAt: number,
): string | undefined {
  return stages.find((id) => (own(scores, id) ?? 1) < solvedAt) ?? stages.at(-1);
}
