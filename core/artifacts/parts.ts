// The parts of an artifact that `explain` weighs: a folder's files, and a text's paragraphs.
import { mapValues } from '../collections';
import { folderIn, textOf } from '../files/folder';
import { globMatcher } from '../files/paths';
import { strategies } from '../strategies';
import { deletion, placesOf, sentenceTexts } from '../strategies/passages';
import { WHOLE_TEXT } from '../strategies/single-slot';
import type { Change } from '../strategies/strategy';
import type { Contents } from './artifact';
import { appliedWhole, type Diff } from './diff';
import { placeIn } from './hunks';
import type { Rules } from './rules';
import { vetResult } from './vetting';

export interface Part {
  artifact: string;
  /** The paragraph, or the file's path. */
  text: string;
  /** Absent if the artifact can't do without it, as with a template's placeholder or a skill's SKILL.md. */
  removal?: Diff;
}

export const MOST_PARTS = 200;

export function partsOf(contents: Contents, rules: Rules): Part[] {
  // Nothing is changed, so a frozen section can be weighed too.
  const unfrozen = withoutFrozenSections(rules);
  return Object.entries(rules).flatMap(([artifact, { strategy, frozenFiles = [] }]) => {
    const content = contents[artifact] ?? '';
    const changes = strategy === 'file-tree' ? filesIn(content, frozenFiles) : passagesIn(content);
    return changes.map(([text, change]): Part => {
      if (change === undefined) return { artifact, text };
      const before = strategies[strategy].read(content, change.key);
      const removal = { edits: [{ ...change, artifact, before }], breaking: false };
      const isSound =
        appliedWhole(contents, removal, rules) && vetResult(removal, contents, unfrozen) === undefined;
      return { artifact, text, removal: isSound ? removal : undefined };
    });
  });
}

function filesIn(content: string, frozenFiles: string[]): [string, Change | undefined][] {
  return Object.entries(folderIn(content)).map(([path, file]) => [
    path,
    textOf(file) === null || globMatcher(frozenFiles)(path) ? undefined : { key: path, after: null },
  ]);
}

function passagesIn(content: string): [string, Change | undefined][] {
  return paragraphsOf(content).map((text) => {
    const [span, twin] = placesOf(content, text);
    return [text, span && !twin ? deletion(WHOLE_TEXT, text, placeIn(content, span)) : undefined];
  });
}

export function withoutFrozenSections(rules: Rules): Rules {
  return mapValues(rules, (rule) => ({ ...rule, frozenSections: undefined }));
}

/** A text of one paragraph is taken line by line, and one of one line sentence by sentence. */
function paragraphsOf(text: string): string[] {
  const cuts = [text.split(/\n\s*\n/), text.split('\n'), sentenceTexts(text)];
  const parts = cuts.map((pieces) => pieces.map((piece) => piece.trim()).filter((piece) => piece !== ''));
  return parts.find(({ length }) => length > 1) ?? parts[0] ?? [];
}
