import type { ArtifactRules, Refusal } from '../artifacts/rules';

/** Where a new passage goes: after the one quoted, at the start if that is empty, and at the end if there is none. */
export interface Place {
  after?: string;
  /** The white space that sets it apart. */
  gap: string;
  /** The passage that follows, which marks the place if another edit takes the one before it. */
  next?: string;
  /** It opens a line or a paragraph, so its gap comes after it. */
  leads?: boolean;
}

export interface Change {
  key: string;
  after: string | null;
  place?: Place;
}

/**
 * Reads an artifact's text as a map from keys to values, so that edits to different keys can be fused.
 * The text itself is what is stored, scored and exported: an edit leaves every other byte alone.
 */
export interface Strategy {
  /** Tells a proposing model what a proposal looks like. */
  instructions(rules: ArtifactRules): string;
  parse(proposal: string, content: string, rules: ArtifactRules): Change[] | Refusal;
  read(content: string, key: string): string | null;
  apply(content: string, changes: readonly Change[]): string;
  /** What a change would break. Without this, the text is checked for lost and invented placeholders. */
  vet?: (before: string, after: string, rules: ArtifactRules) => Refusal | undefined;
}
