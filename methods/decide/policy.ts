// A policy is an overlay of bounded numbers. It says where the search looks first, and nothing else.
import { sum } from 'es-toolkit/math';
import { z } from 'zod';
import { own } from '../../core/collections';
import { InputError } from '../../core/errors';
import { canonicalJson, parseJson } from '../../core/json';
import type { Move } from './scenario';

export const WEIGHT_LIMIT = 2.5;
export const MOST_NAMES = 2000;

const RELIABILITY_WEIGHT = 0.2;
const UPDATES_TO_TRUST_VALUES = 120;
const MOST_VALUE_SHARE = 0.5;

const weight = z.number().min(-WEIGHT_LIMIT).max(WEIGHT_LIMIT);

function bounded<Value extends z.ZodType>(value: Value) {
  return z.record(z.string(), value).refine((record) => Object.keys(record).length <= MOST_NAMES);
}

const policySchema = z.strictObject({
  format: z.literal(1),
  updates: z.int().min(0),
  bias: weight,
  tags: bounded(z.strictObject({ prior: weight, value: weight })),
  actors: bounded(z.strictObject({ reliability: z.number().min(0.01).max(0.99), benched: z.boolean() })),
});

export type Policy = z.output<typeof policySchema>;
export type Candidate = Pick<Move, 'actor' | 'tags' | 'prior'>;

export const UNTRAINED: Policy = { format: 1, updates: 0, bias: 0, tags: {}, actors: {} };

/** Equal policies give equal text, and so one name. */
export function policyText(policy: Policy): string {
  return `${JSON.stringify(JSON.parse(canonicalJson(policy)), null, 2)}\n`;
}

export function parsePolicy(text: string): Policy {
  const parsed = policySchema.safeParse(parseJson(text));
  if (parsed.success) return parsed.data;
  throw new InputError(`the policy is not a bounded overlay: ${z.prettifyError(parsed.error)}`);
}

export function policyName(blob: string): string {
  return `policy-${blob}`;
}

export function isBenched({ actors }: Policy, { actor }: Candidate): boolean {
  return own(actors, actor)?.benched === true;
}

export function priorsOf({ tags, actors }: Policy, candidates: readonly Candidate[]): number[] {
  const logits = candidates.map((candidate) => {
    const reliability = own(actors, candidate.actor)?.reliability ?? 0.5;
    return (
      Math.log(candidate.prior) +
      sum([...new Set(candidate.tags)].map((tag) => own(tags, tag)?.prior ?? 0)) +
      RELIABILITY_WEIGHT * Math.log(reliability / (1 - reliability))
    );
  });
  const highest = Math.max(...logits);
  const odds = logits.map((logit) => Math.exp(logit - highest));
  const total = sum(odds);
  return odds.map((each) => each / total);
}

export function tagsOf(path: readonly Candidate[]): string[] {
  return [...new Set(path.flatMap((move) => move.tags))];
}

/** The reward that the policy expects of a path with these tags. */
export function valueOf({ bias, tags }: Policy, pathTags: readonly string[]): number {
  return Math.tanh(bias + sum(pathTags.map((tag) => own(tags, tag)?.value ?? 0)) / (pathTags.length || 1));
}

/** How much of a new leaf's value is the policy's guess. */
export function valueShare({ updates }: Policy): number {
  return Math.min(MOST_VALUE_SHARE, updates / UPDATES_TO_TRUST_VALUES);
}
