// The public library. Every name here must keep working, so add one only if you mean to support it.
/// <reference types="node" preserve="true" />

// Running a config
export { connect, type ConnectOptions } from './api';
export type { LibraryApi, RatchetApi, RunApi } from './api-types';
export type { ConfigInput, ConfigOptions } from './config/load-config';
export type { RatchetOptions } from './environment';
export {
  evolve,
  evolveAgentCode,
  evolveAgentDir,
  evolveSkill,
  evolveSkillDir,
  type CodeConfig,
  type EvolveOptions,
  type FolderConfig,
  type FolderResult,
  type SkillConfig,
} from './evolve';
export { Ratchet, type OpenOptions } from './ratchet';
export type { EvaluateOptions, ExplainOptions } from './runs/evaluate-options';
export type { Budget } from '../core/config/schema';
export type { RatchetConfig } from '../methods/registry';
export { AccessError, InputError, OperationError, OutageError } from '../core/errors';

// Data and hooks
export type {
  AgentReply,
  AgentRequest,
  ProposerReply,
  ProposerRequest,
  ScorerReply,
  ScorerRequest,
} from './hook-types';
export type { AgentFunction, FunctionContext, ProposerFunction, ScorerFunction } from './config/functions';
export { readTasks } from './read-data';
export type { Json } from '../core/json';
export type { Task as DataTask } from '../core/tasks/task';
export type { ColumnRequest } from '../infra/data/columns';

// Runs
export type { Estimate } from './planning/estimate';
export type { EvaluatedTask, Evaluation, ExplainedPart, Explanation } from './runs/evaluation';
export type { ExportOptions, ExportReport } from './runs/export';
export type { RunResult } from '../core/run/result';
export type { FollowOptions, RunHandle } from './runs/run-handle';
export type { Usage } from '../core/budget/usage';
export type { EditReport } from '../core/run/edit-reports';
export type { RunEvent } from '../core/run/events';
export type { RunChanges } from '../core/run/messages';
export type { TestResult } from '../core/statistics/confirmation';

// After the run
export type { CompareOptions, ComparedSide, ComparedTask, Comparison } from './results/compare';
export type { Side as ComparisonSide } from './results/sides';
export type { Failures, RolloutRow, SuspectRow, TaskRow, TaskRows, TaskSide } from './results/task-rows';
export { loadPrompt, type LoadPromptOptions } from './ship/load-prompt';
export type { Release } from './ship/release';

// Libraries
export type { CollectOptions, Garbage } from './retention/collect-garbage';
export type { LibraryHandle, PendingChange, SettledCard } from './library/library-handle';
export type { ArtifactDiff } from './library/diffs';
export type { OrderOptions } from './library/orders';
export type { LedgerRecord } from '../core/ledger/records';
export type { Verification } from '../infra/ledger/verify';

// Benches
export type { Arm } from './bench/arms';
export type { BenchPlan, BenchSettings, PlannedCell } from './bench/plan-bench';
export type { ArmReport, BenchCell, BenchResult } from './bench/report';
export type { BenchOptions } from './bench/run-bench';
export type { MeanInterval } from '../core/statistics/mean-interval';

// Benchmark trials and workspaces
export { evolveWorkspace, type WorkspaceConfig, type WorkspaceResult } from './trials/evolve-workspace';
export type { TrialOptions } from './trials/engine-trials';
export { TrialRunner } from './trials/trial-runner';
export type * from './trials/types';

// What belongs to one method
export * from '../methods/registry/library';
