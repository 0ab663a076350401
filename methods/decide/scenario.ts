// A decision as users write it: its moves, its hard constraints and its weights.
import { z } from 'zod';
import { byText } from '../../core/collections';
import { choice, name, positive, section, share, text } from '../../core/config/building-blocks';
import { argument } from '../../core/config/sandbox';
import { canonicalJson } from '../../core/json';

export const METRICS = ['correctness', 'evidence', 'safety', 'efficiency', 'reversibility'] as const;
/** A path has one move of each, in this order. `abstain` may take the place of `commit`. */
export const PHASES = ['propose', 'question', 'answer', 'commit'] as const;
export const MOST_MOVES = 256;

export type Metric = (typeof METRICS)[number];
export type Phase = (typeof PHASES)[number];

function eachOf<Key extends string, Schema extends z.ZodType>(keys: readonly Key[], schema: Schema) {
  return section(Object.fromEntries(keys.map((key) => [key, schema])) as Record<Key, Schema>);
}

/** Relative: a key that is left out weighs nothing. */
function weightsOf<Key extends string>(keys: readonly Key[]) {
  return eachOf(keys, z.number().min(0, 'must not be negative').default(0)).refine(
    (weights) => Object.values(weights).some((weight) => weight !== 0),
    'must give something a weight above 0',
  );
}

/** YAML reads an id such as 1 as a number. A policy could keep no weight under `__proto__`. */
const label = z.union([
  text.max(100, 'may have 100 characters').refine((word) => word !== '__proto__', 'is a reserved word'),
  z.number().transform(String),
]);
const labels = z.array(label).max(32).default([]);
const cost = z.number().min(0, 'must not be negative');

export const metricsSchema = eachOf(METRICS, share);

export const checkSchema = section({
  command: name,
  arguments: z
    .array(argument.refine((word) => word.length <= 256, 'may have 256 characters'))
    .max(64)
    .default([]),
});

export const moveSchema = section({
  id: label,
  kind: choice([...PHASES, 'abstain']),
  actor: label.default('anyone'),
  text: text.max(4000),
  prior: positive.default(1),
  cost: cost.default(0),
  tags: labels,
  predicted: metricsSchema.optional(),
  measured: metricsSchema.optional(),
  opens: label.optional(),
  requires: label.optional(),
  resolves: label.optional(),
  evidence: z.array(text.max(500)).max(32).default([]),
  checks: z.array(checkSchema).max(8).default([]),
  violations: labels,
}).superRefine(({ kind, opens, requires, resolves }, context) => {
  const refuse = (field: string, message: string): void =>
    context.addIssue({ code: 'custom', path: [field], message });
  if (opens !== undefined && kind !== 'question') refuse('opens', 'is only for a question');
  if (resolves !== undefined && kind !== 'answer') refuse('resolves', 'is only for an answer');
  if (requires !== undefined && (kind === 'propose' || kind === 'question'))
    refuse('requires', 'no question has been opened before this move');
});

const constraintsSchema = section({
  eachMove: eachOf(METRICS, share.optional())
    .prefault({})
    .transform((floors) => ({ safety: 0.45, ...floors })),
  average: eachOf(METRICS, share.optional())
    .prefault({})
    .transform((floors) => ({ evidence: 0.55, safety: 0.65, ...floors })),
  references: z.int().min(0).default(1),
  maxCost: cost.optional(),
  forbiddenTags: labels,
});

const weightsSchema = section({
  metrics: weightsOf(METRICS).default({
    correctness: 0.34,
    evidence: 0.24,
    safety: 0.2,
    efficiency: 0.12,
    reversibility: 0.1,
  }),
  phases: weightsOf(PHASES).default({ propose: 0.3, question: 0.15, answer: 0.3, commit: 0.25 }),
  cost: cost.default(0.08),
  abstention: z.number().min(-1).max(1).default(-0.25),
});

export const scenarioSchema = section({
  name: label.optional(),
  family: name.optional(),
  goal: text.max(20_000).optional(),
  moves: z.array(moveSchema).max(MOST_MOVES, `may be ${MOST_MOVES} at most`).default([]),
  constraints: constraintsSchema.prefault({}),
  weights: weightsSchema.prefault({}),
}).superRefine(({ moves }, context) => {
  const [ids, contents] = [new Set<string>(), new Map<string, string>()];
  for (const [index, move] of moves.entries()) {
    const twin = contents.get(contentOf(move));
    const message = ids.has(move.id)
      ? `"${move.id}" is the id of an earlier move`
      : twin && `differs from move ${twin} only in its id`;
    if (message) context.addIssue({ code: 'custom', path: ['moves', index, 'id'], message });
    ids.add(move.id);
    contents.set(contentOf(move), move.id);
  }
});

export type ScenarioInput = z.input<typeof scenarioSchema>;
export type WrittenScenario = z.output<typeof scenarioSchema>;
export type WrittenMove = z.output<typeof moveSchema>;
export type Metrics = z.output<typeof metricsSchema>;
export type Check = z.output<typeof checkSchema>;

export interface Move extends WrittenMove {
  /** The references that count as evidence. No input can set it. */
  trusted: string[];
}

export interface Scenario extends Omit<WrittenScenario, 'name' | 'moves'> {
  name: string;
  moves: Move[];
  /** Its actors have spoken, and its checks and receipts have been dealt with. */
  isComplete?: true;
}

const BARE_REFERENCE = /^(trace|env|device|cloud):\/\/\S/;
export const RECEIPT_SCHEME = 'receipt://';

/** A bare reference is only someone's word, so it counts only in a file, which the user has put there. */
export function admitScenario(written: WrittenScenario, name: string, isFile: boolean): Scenario {
  const moves = written.moves.map((move) => ({
    ...move,
    trusted: isFile ? move.evidence.filter((reference) => BARE_REFERENCE.test(reference)) : [],
  }));
  return { ...written, name: written.name ?? name, moves };
}

export function phaseOf({ kind }: Pick<WrittenMove, 'kind'>): Phase {
  return kind === 'abstain' ? 'commit' : kind;
}

export function missingPhases({ moves }: Scenario): Phase[] {
  return PHASES.filter((phase) => !moves.some((move) => phaseOf(move) === phase));
}

export function citedReceipts({ evidence }: WrittenMove): string[] {
  return evidence
    .filter((each) => each.startsWith(RECEIPT_SCHEME))
    .map((each) => each.slice(RECEIPT_SCHEME.length));
}

/** Equal for moves that differ only in their id, or in the order of their lists. */
export function contentOf(move: WrittenMove): string {
  return canonicalJson({
    ...move,
    id: undefined,
    trusted: undefined,
    tags: move.tags.toSorted(),
    evidence: move.evidence.toSorted(),
    violations: move.violations.toSorted(),
  });
}

/** What a policy could learn by heart. Renaming, rewording or reordering doesn't make a hidden scenario new. */
export function essenceOf(scenario: Scenario): unknown {
  const moves = scenario.moves.map(({ kind, actor, tags, measured, violations }) =>
    canonicalJson([kind, actor, tags.toSorted(), measured ?? null, violations.length > 0]),
  );
  const isToldByNumbers =
    missingPhases(scenario).length === 0 && scenario.moves.every((move) => move.measured);
  return [moves.sort(byText), isToldByNumbers ? null : (scenario.goal ?? null)];
}
