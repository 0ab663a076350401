import type { ConfigOptions } from '../config/load-config';
import type { FollowOptions } from './follower';

export interface EvaluateOptions extends ConfigOptions, FollowOptions {
  /** `file`, `dev`, `stable`, a version, or `run:ID` for a run's result. Default: what a new run would start from. */
  ref?: string;
  /** Default: `validation`. The test split is never evaluated. */
  split?: 'train' | 'validation';
  limit?: number;
  /** Takes the place of the agent's model. */
  model?: string;
  /** Take the place of artifacts' texts, by id. One text is for a config with one artifact. */
  texts?: string | Record<string, string>;
}

export type ExplainOptions = Omit<EvaluateOptions, 'split' | 'limit' | 'model' | 'texts'>;
