// The JSON that hooks receive and send, for those who write them in TypeScript.
import type { Json } from '../core/json';
import type { TraceStep } from '../core/proposer/trace';
import type { Score } from '../core/scorers/score';
import type { Briefing, Evidence } from '../core/search/briefing';
import type { Task } from '../core/tasks/task';

export type Reply<T> = (T | { error: string }) & { usage?: { tokens?: number; usd?: number } };

export type { AgentRequest } from '../core/run/agent-request';

/** `score` and what goes with it count only with `scorer: reported`. */
export type AgentReply = Reply<({ output: Json } & Partial<Score>) | { state: Json }> & {
  trace?: TraceStep[];
};

export interface ScorerRequest {
  task: Task;
  output: string;
}
export type ScorerReply = Reply<Score>;

export interface ProposerRequest extends Briefing {
  artifact: string;
  rendered: string;
  artifacts: Record<string, string>;
  evidence: Evidence[];
  goal?: string;
  /** For an A-Evolve workspace: the layers that may change. */
  layers?: string[];
}
export type ProposerReply = Reply<
  ({ proposal: string | null } | { proposals: Record<string, string> }) & { breaking?: boolean }
>;
