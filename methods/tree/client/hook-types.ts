// The JSON that a tree's hooks receive and send.
import type { ProposerRequest, Reply } from '../../../client/hook-types';
import type { Evidence } from '../../../core/search/briefing';
import type { Stage } from '../node';
import type { Brief, Inspiration, Recollection } from '../prompts';

/** A tree's proposer gets the parent's run as its one piece of evidence, with a null score if that was buggy. */
export interface TreeProposerRequest
  extends Omit<ProposerRequest, 'evidence'>, Pick<Brief, 'direction' | 'metric' | 'folds' | 'preview'> {
  evidence: (Omit<Evidence, 'score'> & { score: number | null })[];
  stage: Exclude<Stage, 'seed'>;
  node: number;
  seed: number;
  memory: Recollection[];
  /** With `tree.archive`, when the stage is `improve`. */
  inspirations?: Inspiration[];
}
export type TreeProposerReply = Reply<{ proposal: string | null; plan?: string }>;

export interface EvaluatorRequest {
  rendered: string;
  /** With `tree.run`: what the program printed. */
  output?: string;
}
/** `metrics` holds the features of `tree.archive`. */
export type EvaluatorReply = Reply<{ score: number; feedback?: string; metrics?: Record<string, number> }>;
