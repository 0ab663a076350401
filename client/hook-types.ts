// The JSON that hooks receive and send, for those who write them in TypeScript.
import type { Json } from '../core/json';
import type { Briefing, Evidence } from '../core/search/briefing';
import type { Task } from '../core/tasks/task';

export type Reply<T> = (T | { error: string }) & { usage?: { tokens?: number; usd?: number } };

export interface AgentRequest {
  task: Omit<Task, 'expected'>;
  rendered: string;
  artifacts: Record<string, string>;
  rolloutId: string;
  /** From 0. */
  turn: number;
  /** What the last turn replied with; null in the first. */
  state: Json;
}
export type AgentReply = Reply<{ output: Json; stages?: Record<string, number> } | { state: Json }>;

export interface ScorerRequest {
  task: Task;
  output: string;
}
export type ScorerReply = Reply<{ score: number; feedback?: string; stages?: Record<string, number> }>;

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
