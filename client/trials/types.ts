import type { Json } from '../../core/json';

type Awaitable<T> = T | Promise<T>;

/** A row of a data file, as hooks get it, or a benchmark's task. */
export interface Task {
  id: string;
  input: string;
  /** The agent never sees it. */
  expected?: Json;
  /** The further columns that the agent may see. Hooks always get it. */
  meta?: Record<string, Json>;
  /** A-Evolve's field. The agent sees it without the benchmark's `privateMetadata`. */
  metadata?: Record<string, Json>;
}

export interface Trajectory {
  /** Filled in if `solve` leaves it out. */
  taskId?: string;
  output: string;
  steps?: unknown[];
  conversation?: unknown[];
  /** On the engine: what `exportToFs` added to each file of `memory/` and `skills/_drafts/`. */
  notes?: Record<string, string>;
}

export interface Feedback {
  success: boolean;
  /** From 0 to 1. */
  score: number;
  detail?: string;
  raw?: unknown;
}

export interface Observation {
  task: Task;
  trajectory: Trajectory;
  feedback: Feedback;
  /** Set if the task got no verdict, and so scores 0. `engine` means that the run ended or paused before it. */
  failure?: { stage: 'solve' | 'evaluate' | 'engine'; reason: string };
}

/** `signal` fires at the deadline, or when the caller gives up. */
export interface TrialContext {
  signal: AbortSignal;
}

/** An agent whose state is a workspace. Ratchet always passes that folder's path. */
export interface Evolvable {
  solve(task: Task, context?: TrialContext): Awaitable<Trajectory>;
  /** Writes what it holds only in memory. */
  exportToFs(workspace?: string): Awaitable<void>;
  reloadFromFs(workspace?: string): Awaitable<void>;
}

export interface BenchmarkAdapter {
  /** Up to `limit` tasks; none for a split that it doesn't have. */
  getTasks(split: string, limit: number): Awaitable<Task[]>;
  evaluate(task: Task, trajectory: Trajectory, context?: TrialContext): Awaitable<Feedback>;
  /** The keys of `metadata` that the agent must not see. Default: the usual names of an answer. */
  privateMetadata?: readonly string[];
}

/** `./file.js#export`: an object, a class or a function that returns one. An agent's is given its workspace. */
export type ModuleReference = string | ModuleOptions;

export interface ModuleOptions {
  module: string;
  /** What it needs in its sandbox besides its relative imports, such as data or `node_modules`. */
  files?: string[];
  /** For each task. Default: the sandbox's. */
  timeoutSeconds?: number;
  /** If both the agent and the benchmark have one, their scores are shared between runs. */
  version?: string | number;
}
