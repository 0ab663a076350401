import { sum } from 'es-toolkit/math';
import { ASSUMED_TOKENS } from '../../core/budget/cost-model';
import type { Budget, Config } from '../../core/config/schema';
import { asText } from '../../core/json';
import type { CallShape } from '../../core/method/method';
import type { Reach } from '../../core/statistics/looks';
import type { SplitSizes } from '../../core/tasks/task';
import { dollarsFor } from '../../infra/models/prices';
import { callees, methodOf } from '../../methods/registry';
import type { Plan } from './plan-run';

export interface Estimate {
  name: string;
  method: Config['method'];
  library: string;
  tasks: SplitSizes;
  budget: Budget;
  /** A rough figure for spending the whole budget. Null where a hook's cost or a model's price is not known. */
  cost: { calls: number | null; tokens: number | null; usd: number | null };
  /** Null with `confirm: false`. */
  test: Reach | null;
  warnings: string[];
}

const CHARS_PER_TOKEN = 4;
const PROPOSAL_SHARE = 0.12;
const UNCOUNTED = { share: 0, input: 0, output: 0 };

export function estimate({ spec, sizes, sample, reachWithin }: Plan): Estimate {
  const { settings } = spec;
  const mean = (lengths: number[]): number => sum(lengths) / Math.max(1, lengths.length) / CHARS_PER_TOKEN;
  const task = mean(sample.tasks.map(({ input }) => input.length));
  const answer = ASSUMED_TOKENS.answer + mean(sample.tasks.map(({ expected }) => asText(expected).length));
  const artifact = sample.artifactChars / CHARS_PER_TOKEN + ASSUMED_TOKENS.growth;
  const own = methodOf(spec).roles?.estimate?.(settings, { artifact, task });
  const shapes: Record<string, CallShape> = {
    oracle: UNCOUNTED,
    agent: { share: 1 - PROPOSAL_SHARE, input: artifact + task, output: answer },
    scorer: {
      share: 1 - PROPOSAL_SHARE,
      input: ASSUMED_TOKENS.instruction + task + 2 * answer,
      output: ASSUMED_TOKENS.answer,
    },
    proposer: {
      share: PROPOSAL_SHARE,
      input: ASSUMED_TOKENS.instruction + artifact + 3 * (task + 2 * answer),
      output: ASSUMED_TOKENS.proposal,
    },
    ...own?.shapes,
  };

  const perCall = { tokens: 0, usd: 0 };
  for (const [role, callee] of callees(spec)) {
    // A command that stands in for no model is a plain program.
    if (callee.kind === 'command' && !(role in shapes)) continue;
    const { share, input, output } = shapes[role] ?? UNCOUNTED;
    const tokens = { input: Math.round(input), output: Math.round(output) };
    perCall.tokens += callee.kind === 'model' ? share * (input + output) : NaN;
    perCall.usd += callee.kind === 'model' ? share * (dollarsFor(callee, tokens) ?? NaN) : NaN;
  }
  const { budget } = settings;
  const limits = [
    own?.calls,
    budget.calls,
    (budget.tokens ?? NaN) / perCall.tokens,
    (budget.usd ?? NaN) / perCall.usd,
  ];
  const calls = Math.floor(Math.min(...limits.filter((limit): limit is number => Number.isFinite(limit))));
  const known = (value: number): number | null => (Number.isFinite(value) ? value : null);

  const test = reachWithin(known(calls) ?? undefined);
  const tokens = { input: Math.round(artifact + task), output: Math.round(answer) };
  const ofBaseline =
    spec.baseline?.kind === 'model'
      ? (test?.all ?? test ?? { tasks: 0 }).tasks * (dollarsFor(spec.baseline, tokens) ?? NaN)
      : 0;
  return {
    name: spec.name,
    method: spec.method,
    library: settings.library,
    tasks: sizes,
    budget,
    cost: {
      calls: known(calls),
      tokens: known(Math.round(calls * perCall.tokens)),
      usd: known(Math.min(calls * perCall.usd + ofBaseline, budget.usd ?? Infinity)),
    },
    test: test ?? null,
    warnings: spec.warnings,
  };
}
