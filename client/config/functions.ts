// A config may hold plain functions. They can't be stored, so each is taken out and leaves its name behind.
import { isRecord, type Json } from '../../core/json';
import type { TraceStep } from '../../core/proposer/trace';
import type { LentFunction, LentFunctions } from '../../infra/hooks/function-hook';
import type { UserFunction } from '../../infra/hooks/module-hook';
import type { RatchetConfig } from '../../methods/registry';
import type { AgentRequest, ProposerReply, ProposerRequest, ScorerReply, ScorerRequest } from '../hook-types';

export interface FunctionContext {
  /** Fires when the call is no longer wanted. */
  signal: AbortSignal;
  /** Notes an inner call of an agent, for the proposer to see. */
  trace(step: TraceStep): void;
  /** Adds to what this call has cost. */
  spend(usage: { tokens?: number; usd?: number }): void;
}

type Plain<Request, Reply> = (request: Request, context: FunctionContext) => Reply | Promise<Reply>;

/** Whatever it returns is the output. */
export type AgentFunction = Plain<AgentRequest, Json>;
export type ScorerFunction = Plain<ScorerRequest, number | boolean | ScorerReply>;
export type ProposerFunction = Plain<ProposerRequest, string | null | ProposerReply>;

type WithOptions<F> = F | { function: F; version?: string | number; timeoutSeconds?: number };
type Listed = Extract<RatchetConfig['scorer'], unknown[]>[number];
type OwnScorer = WithOptions<ScorerFunction>;

/** A config as a program gives it. */
export type ProgramConfig = Omit<RatchetConfig, 'agent' | 'scorer' | 'proposer'> & {
  agent?: RatchetConfig['agent'] | WithOptions<AgentFunction>;
  scorer?: RatchetConfig['scorer'] | OwnScorer | (Listed | OwnScorer | { name: string; use: OwnScorer })[];
  proposer?: RatchetConfig['proposer'] | WithOptions<ProposerFunction>;
};

const REPLIES = {
  agent: (value: unknown) => ({ output: value ?? '' }),
  scorer: (value: unknown) =>
    isRecord(value) ? value : { score: typeof value === 'boolean' ? Number(value) : value },
  proposer: (value: unknown) => (isRecord(value) ? value : { proposal: value ?? null }),
};

type Role = keyof typeof REPLIES;

const whole = new WeakMap<object, LentFunction>();

/** For a function that speaks the hook protocol itself, and whose code is somewhere else. */
export function asHook(call: UserFunction, source: string): UserFunction {
  whole.set(call, { call, source });
  return call;
}

function lentOf(role: Role, plain: Plain<unknown, unknown>): LentFunction {
  const call: UserFunction = async (request, { signal }) => {
    const trace: TraceStep[] = [];
    const usage: Record<string, number> = {};
    const spend: FunctionContext['spend'] = (more) => {
      for (const [key, amount] of Object.entries(more)) usage[key] = (usage[key] ?? 0) + amount;
    };
    const value = await plain(request, { signal, spend, trace: (step) => void trace.push(step) });
    return { usage, trace, ...REPLIES[role](value) };
  };
  return whole.get(plain) ?? { call, source: String(plain) };
}

export function takeFunctions(config: unknown): { value: unknown; functions?: LentFunctions } {
  const functions: LentFunctions = {};
  const take = (role: Role, given: unknown, name: string = role): unknown => {
    if (Array.isArray(given)) return given.map((each, index) => take(role, each, `${role} ${index + 1}`));
    const hook = typeof given === 'function' ? { function: given } : given;
    if (isRecord(hook) && 'use' in hook) return { ...hook, use: take(role, hook.use, name) };
    if (!isRecord(hook) || typeof hook.function !== 'function') return given;
    functions[name] = lentOf(role, hook.function as Plain<unknown, unknown>);
    const isListed =
      name !== role && hook !== given && hook.function.name !== '' && hook.function.name !== 'use';
    return isListed ? { name: hook.function.name, use: { function: name } } : { ...hook, function: name };
  };
  if (!isRecord(config)) return { value: config };
  const roles = (Object.keys(REPLIES) as Role[]).filter((role) => role in config);
  const value = { ...config, ...Object.fromEntries(roles.map((role) => [role, take(role, config[role])])) };
  return { value, functions: Object.keys(functions).length > 0 ? functions : undefined };
}
