import { testTaskCount } from '../../core/budget/reserves';
import { sum } from '../../core/collections';
import type { Budget, Config } from '../../core/config/schema';
import { PHASES } from '../../core/decisions/scenario';
import { asText } from '../../core/json';
import { callees } from '../../core/run/roles';
import { alphaOfLook, smallestConfirmableGain } from '../../core/statistics/confirmation';
import type { SplitSizes } from '../../core/tasks/task';
import { callsForFinale, callsPerRun } from '../../core/tree/tree';
import { dollarsFor } from '../../infra/models/prices';
import type { Plan } from './plan-run';

export interface Estimate {
  name: string;
  method: Config['method'];
  library: string;
  tasks: SplitSizes;
  budget: Budget;
  /** A rough figure for spending the whole budget. Null where a hook's cost or a model's price is not known. */
  cost: { calls: number | null; tokens: number | null; usd: number | null };
  /** Null with `confirm: false`. `smallestGain` is null if no gain at all could be confirmed. */
  test: { tasks: number; look: number; alpha: number; smallestGain: number | null } | null;
  warnings: string[];
}

const CHARS_PER_TOKEN = 4;
/** Rough figures: the share of calls that are proposals, what a run adds to its artifacts, and reply lengths. */
const ASSUMED = {
  proposalShare: 0.12,
  growthTokens: 300,
  answerTokens: 40,
  proposalTokens: 400,
  instructionTokens: 250,
  treePromptTokens: 2000,
};

export function estimate({ spec, sizes, library, sample }: Plan): Estimate {
  const { settings } = spec;
  const mean = (lengths: number[]): number => sum(lengths) / Math.max(1, lengths.length) / CHARS_PER_TOKEN;
  const task = mean(sample.tasks.map(({ input }) => input.length));
  const answer = ASSUMED.answerTokens + mean(sample.tasks.map(({ expected }) => asText(expected).length));
  const artifact = sample.artifactChars / CHARS_PER_TOKEN + ASSUMED.growthTokens;
  const shapes: Record<string, { share: number; input: number; output: number }> = {
    agent: { share: 1 - ASSUMED.proposalShare, input: artifact + task, output: answer },
    scorer: {
      share: 1 - ASSUMED.proposalShare,
      input: ASSUMED.instructionTokens + task + 2 * answer,
      output: ASSUMED.answerTokens,
    },
    proposer: {
      share: ASSUMED.proposalShare,
      input: ASSUMED.instructionTokens + artifact + 3 * (task + 2 * answer),
      output: ASSUMED.proposalTokens,
    },
  };

  if (settings.tree) {
    const share = 1 / (1 + callsPerRun(settings.tree));
    const input = ASSUMED.treePromptTokens + 2 * artifact;
    shapes.proposer = { share, input, output: ASSUMED.proposalTokens + 2 * artifact };
    shapes.reviewer = { share, input, output: 3 * ASSUMED.answerTokens };
  }
  if (settings.decision) {
    const speakers = settings.decision.callsPerScenario / PHASES.length;
    const speaker = {
      share: 1 / (speakers || 1),
      input: ASSUMED.instructionTokens + task,
      output: ASSUMED.proposalTokens,
    };
    Object.assign(shapes, { actor: speaker, assessor: speaker });
  }
  const perCall = { tokens: 0, usd: 0 };
  for (const [role, callee] of callees(spec)) {
    if (callee.kind === 'command' && ['program', 'evaluator', 'evidence command'].includes(role)) continue;
    const { share, input, output } = shapes[role] ?? { share: 0, input: 0, output: 0 };
    const tokens = { input: Math.round(input), output: Math.round(output) };
    perCall.tokens += callee.kind === 'model' ? share * (input + output) : NaN;
    perCall.usd += callee.kind === 'model' ? share * (dollarsFor(callee, tokens) ?? NaN) : NaN;
  }
  const { budget } = settings;
  const forNodes =
    settings.tree?.nodes &&
    settings.tree.nodes * (1 + callsPerRun(settings.tree)) + callsForFinale(settings.tree);
  const limits = [
    forNodes,
    budget.calls,
    (budget.tokens ?? NaN) / perCall.tokens,
    (budget.usd ?? NaN) / perCall.usd,
  ];
  const calls = Math.floor(Math.min(...limits.filter((limit): limit is number => Number.isFinite(limit))));
  const known = (value: number): number | null => (Number.isFinite(value) ? value : null);

  const look = library.looks + 1;
  const tasks = testTaskCount({ ...settings, budget: { calls: known(calls) ?? undefined } }, sizes);
  const alpha = alphaOfLook(look);
  return {
    name: spec.name,
    method: spec.method,
    library: settings.library,
    tasks: sizes,
    budget,
    cost: {
      calls: known(calls),
      tokens: known(Math.round(calls * perCall.tokens)),
      usd: known(calls * perCall.usd),
    },
    test: settings.confirm
      ? { tasks, look, alpha, smallestGain: smallestConfirmableGain(tasks, alpha) ?? null }
      : null,
    warnings: spec.warnings,
  };
}
