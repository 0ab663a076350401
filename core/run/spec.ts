import type { Declaration, Head } from '../artifacts/artifact';
import type { ArtifactRules } from '../artifacts/rules';
import type { CommandHook, FunctionHook, HttpHook, ModelConfig, ModuleHook, ToolName } from '../config/hooks';
import type { ModelName } from '../config/model-names';
import type { Preset } from '../config/presets';
import type { SandboxConfig } from '../config/sandbox';
import type { Budget, Config, Policies } from '../config/schema';
import type { MethodName } from '../method/extensions';
import type { Hash } from '../names';
import type { BuiltInScorerName } from '../scorers/built-in';
import type { Reach } from '../statistics/looks';
import type { FunctionTool } from '../tasks/function-tools';
import type { SplitRatios } from '../tasks/task';

export type ModelSpec = ModelName & Omit<ModelConfig, 'model'> & { kind: 'model'; maxTokens: number };

export interface ModuleRef {
  path: string;
  exportName: string;
  /** The file's hash when the run began. A cluster's modules are its operator's, and have none. */
  digest?: Hash;
}

export type HookSpec =
  | (HttpHook & { kind: 'http' })
  | (Omit<ModuleHook, 'module' | 'files'> & ModuleRef & { kind: 'module' })
  | FunctionSpec
  | CommandSpec;

export type FunctionSpec = Omit<FunctionHook, 'function'> & { kind: 'function'; name: string; digest: Hash };

export type CommandSpec = Omit<CommandHook, 'files'> & {
  kind: 'command';
  files?: Hash;
  /** Where `files` took in an artifact, the candidate's goes from the workspace to that place among them. */
  copies?: { from: string; to: string }[];
  /** A copy of the agent's own folder, which lies at `folder` among its files. `code` is the hash of its programs. */
  project?: {
    folder: string;
    files: Hash;
    code: Hash;
    copies: { from: string; to: string }[];
    isWorkingFolder: boolean;
  };
  preset?: Preset;
  label?: string;
  env?: Record<string, string>;
};

export type AgentSpec = (ModelSpec & { tools?: ToolName[]; functions?: FunctionTool[] }) | HookSpec;

type OneScorer =
  | { kind: 'built-in'; name: BuiltInScorerName; tolerance?: number }
  | { kind: 'judge'; model: ModelSpec; rubric: string }
  | { kind: 'assertions'; model?: ModelSpec }
  /** The agent's reply has its own score. */
  | { kind: 'reported' }
  | HookSpec;

/** The first of a list is maximised. */
export type ScorerSpec = OneScorer | { kind: 'list'; scorers: { name: string; scorer: OneScorer }[] };

/** Installations on the machine of an embedded run, which its sandboxes are shown read-only. */
export interface HostInstallations {
  mounts: string[];
  /** What goes first in PATH. */
  path: string[];
  nodeModules?: string;
  userSite?: string;
}

export type ProposerSpec = { kind: 'examples' } | (ModelSpec & { contextTokens: number }) | HookSpec;

/** A user's own policy: a module that the workers have, or one that was uploaded and runs in a sandbox. */
export type OwnPolicy = ModuleRef | CommandSpec;

export type PolicySpecs = { [Name in keyof Policies]-?: Extract<Policies[Name], string> | OwnPolicy };

export interface ArtifactSpec extends Declaration, ArtifactRules {
  /** The content of its file, or its `initial` text, when the run began. */
  source: Hash;
  /** Where it was read from, and the name it is exported under. */
  path?: string;
  fileName: string;
  /** Where it is in a workspace; empty for the workspace itself. */
  mount: string;
  /** The function tool that it is the description of. It is then no part of the prompt. */
  tool?: string;
  /** A command that a candidate must pass, in its own folder, before any rollout. */
  tests?: string[];
}

export type StartPoint = 'file' | 'dev' | 'stable';

export interface ProposalKinds {
  instructions: boolean;
  /** The artifacts that can take worked examples, that have no prompt yet, and whose added text a model can fold. */
  examples: string[];
  drafts: string[];
  folds: string[];
}

export interface Objectives {
  /** By how much each measure may get worse. */
  hold: Record<string, number>;
  /** How many rows the result must pass. They are the first of the training tasks. */
  mustPass: number;
}

export interface Budgeting {
  /** What a pair of test rollouts takes beyond its two calls. */
  extraCallsInPair?: number;
  /** The sealed test is on every test task, or is void. */
  isTestWhole?: boolean;
  /** Kept for what the search does after it has ended: two rollouts, and model calls for the rest. */
  finalCalls?: number;
  /** One call may take an hour, so it is ended when the time is up. */
  hasLongCalls?: boolean;
}

/** The sealed test asks whether the agent matches another model, and not whether it beats `stable`. */
export interface Match {
  /** The first model's library, and the artifacts that it runs on. */
  library: string;
  baseline: Head;
  margin: number;
  /** About how many times the agent's price the first model's is. */
  dearer: number;
}

/** What workflows know of a run: numbers and names, and nothing of its content. Each method adds its own. */
export interface RunSettings {
  library: string;
  /** The artifacts that proposals may change. */
  editable: string[];
  /** Those of them that are L1. */
  gated: string[];
  /** `budget` is in calls, and comes out of the run's own. */
  oracle: { tasks: number; budget: number; concurrency: number; audits: boolean };
  mode: 'async' | 'rounds';
  parallel: Config['parallel'];
  sections: number;
  dispatch: Config['search']['dispatch'];
  concurrency: number;
  /** On a cluster, until someone sets it, the concurrency is the number of slots that exist. */
  followsFleet: boolean;
  runsCommands: boolean;
  budget: Budget;
  target: number;
  patience?: number;
  confirm: boolean;
  seed: number;
  /** The most cards in one commit or trial, and the most that are measured at once, if the user has said. */
  poolSize?: number;
  backlog?: number;
  /** An edit gets no credit on the tasks that its proposer saw. */
  probation: boolean;
  /** The kinds of edit that the search asks for. Without it, instructions alone. */
  proposals?: ProposalKinds;
  /** Absent if nothing is checked before the search. */
  preflight?: { proposer: boolean };
  /** The limit in dollars is ours and not the user's, so what has no known price is let through. */
  hasDefaultBudget?: boolean;
  lag: number;
  solvedAt: number;
  objectives?: Objectives;
  match?: Match;
  trialTasks?: number;
  /** Built-in policies by name; `module` where the user's own decides. */
  policies: { [Name in keyof PolicySpecs]: Extract<PolicySpecs[Name], string> | 'module' };
  pauseAfterMs: number;
  /** The run adds it from its method when it starts. */
  budgeting?: Budgeting;
  /** Set for `ratchet eval` and `explain`, which score one snapshot and change nothing. */
  evaluation?: { split: 'train' | 'validation'; limit?: number; explains?: boolean };
}

/** A user's own rule for acceptance needs pairs to decide on, so then even what the experiment has proven gets a trial. */
export function triesEveryCommit({ policies }: RunSettings): boolean {
  return policies.acceptance !== 'sequential';
}

/** Whom a run calls. Each method adds its own parts, which may take the place of the agent and the scorer. */
export interface Roles {
  agent?: AgentSpec;
  /** With `match`: the first model. */
  baseline?: AgentSpec;
  scorer?: ScorerSpec;
  /** The oracle's own scorer, if it has one. */
  oracle?: ScorerSpec;
  proposer?: ProposerSpec;
  policies: PolicySpecs;
}

export type Callee = [role: string, callee: ModelSpec | HookSpec];

/** A family is a library whose `stable` moves only on proof. Its test tasks are hidden from everyone. */
export function isOfFamily({ artifacts }: Pick<RunSpec, 'artifacts'>): boolean {
  return Object.values(artifacts).some(({ needsProof }) => needsProof);
}

/** Everything a run needs, resolved once and stored, so that any worker can carry it out. */
export interface RunSpec extends Roles {
  id: string;
  name: string;
  method: MethodName;
  createdAt: string;
  /** A hash for each top-level setting and for the data, to name what changed. */
  fingerprint: Record<string, Hash>;
  settings: RunSettings;
  rolloutQueue: string;
  /** Undefined: the file if it changed since the library read it, and otherwise `dev`. */
  from?: StartPoint;
  /** What an evaluation scores, if not what a new run would start from. */
  subject?: Head;
  goal?: string;
  /** What its sealed test could confirm, as things stood when it was made. */
  reach?: Reach;
  /** What the user should know about how the files were read. */
  warnings: string[];
  tasks: Hash;
  /** The columns whose values make a task's identity. */
  identityColumns: string[];
  ratios: SplitRatios;
  artifacts: Record<string, ArtifactSpec>;
  /** Present if the run has commands. `programs` must be in the image. */
  sandbox?: {
    config: SandboxConfig;
    programs: string[];
    host?: HostInstallations;
    /** The files that list what a container must install. */
    dependencies?: Hash;
  };
  notify?: Config['notify'];
  maxTurns: number;
  allowExamples: boolean;
  /** The hash of agent, scorer and environment. */
  evaluator: Hash;
  /** Equal to `evaluator` when scores may be shared with other runs, and otherwise this run's own. */
  cacheScope: Hash;
}
