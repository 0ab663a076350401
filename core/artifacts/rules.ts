// What an artifact allows, and why an edit is refused.
import type { WorkspaceLayer } from '../files/workspace-manifest';
import type { StrategyName } from './artifact';

export type RefusalKind =
  | 'empty'
  | 'unchanged'
  | 'malformed'
  | 'truncated'
  | 'oversized'
  | 'frozen'
  | 'placeholders'
  | 'memorised'
  | 'no-adapter'
  | 'section-violation'
  | 'proposer-error';

export interface Refusal {
  refused: RefusalKind;
  reason: string;
}

export interface ArtifactRules {
  strategy: StrategyName;
  frozen: boolean;
  maxChars: number;
  keys?: string[];
  /** The name that it is exported under. */
  fileName?: string;
  /** For a text: quotations from the sections that no edit may change. */
  frozenSections?: string[];
  /** For a folder: the paths that are left out of it, and those in it that no edit may touch. */
  exclude?: string[];
  frozenFiles?: string[];
  /** For an A-Evolve workspace: the only layers that an edit may touch. */
  layers?: WorkspaceLayer[];
}

/** By artifact. */
export type Rules = Record<string, ArtifactRules>;
