import { z } from 'zod';
import { NO_COST, type Cost } from '../../core/budget/usage';
import { InputError } from '../../core/errors';
import { asText, isRecord, type Json } from '../../core/json';
import type { HookSpec } from '../../core/run/spec';
import { clipped } from '../../core/text';
import { crashOf, replyIn } from '../../infra/hooks/command-hook';
import { callHttpHook } from '../../infra/hooks/http-hook';
import { callModuleHook } from '../../infra/hooks/module-hook';
import { DEFAULT_HOOK_TIMEOUT_SECONDS, type HookOutcome } from '../../infra/hooks/outcome';
import { loadFiles, type Manifest } from '../../infra/sandbox/file-tree';
import { checkReply } from '../policies/ruling';
import type { Call } from './ask-model';
import type { Step } from './paid-step';

export interface HookRole<Reply> {
  name: 'agent' | 'scorer' | 'proposer';
  reply: z.ZodType<Reply>;
  /** For `io: text`: the reply that a program's output stands for. */
  fromText(stdout: string): unknown;
  /** Set where the hook's own failure is the user's to fix. Such a failure is never journalled. */
  onError?: (error: string) => never;
}

export interface HookRequest {
  json: unknown;
  /** What an `io: text` program reads. */
  text: string;
}

const usageSchema = z.object({
  usage: z.object({ tokens: z.number().min(0).nullish(), usd: z.number().min(0).nullish() }).nullish(),
});

export function describeHook(role: string, hook: HookSpec): string {
  const where =
    hook.kind === 'http'
      ? hook.http.replace(/\?.*/, '')
      : hook.kind === 'module'
        ? hook.path
        : hook.command.join(' ');
  return `the ${role} (${clipped(where, 120)})`;
}

/** Calls any of the three kinds of hook. A malformed reply is the user's fault, and stops the run. */
export async function askHook<Reply>(
  step: Step,
  call: Call,
  hook: HookSpec,
  role: HookRole<Reply>,
  request: HookRequest,
): Promise<Reply | { error: string }> {
  const who = describeHook(role.name, hook);
  const most = hook.maxUsage && { ...NO_COST, ...hook.maxUsage };
  const { value } = await step.meter.pay<Reply | { error: string }>({ ...call, most }, async (signal) => {
    const outcome = await invoke(step, hook, role, request, signal);
    const error = errorIn(outcome);
    if (error !== undefined) role.onError?.(`${who} failed: ${clipped(error, 500)}`);
    const reply = 'reply' in outcome ? outcome.reply : {};
    const value = error === undefined ? checkReply(role.reply, reply, who) : { error };
    return { value, cost: reportedCost(step, reply, who, error === undefined) };
  });
  return value;
}

function errorIn(outcome: HookOutcome): string | undefined {
  if ('crash' in outcome) return outcome.crash;
  const error = isRecord(outcome.reply) ? (outcome.reply.error as Json | undefined) : undefined;
  return error === undefined || error === null ? undefined : asText(error);
}

function reportedCost({ meter }: Step, reply: unknown, who: string, mustReport: boolean): Cost {
  const { usage } = checkReply(usageSchema, reply, who);
  for (const key of ['tokens', 'usd'] as const) {
    if (mustReport && meter.terms.metered[key] && typeof usage?.[key] !== 'number') {
      throw new InputError(
        `budget.${key} can't be kept, because ${who} reports no usage.${key}. Report it, or use budget.calls.`,
      );
    }
  }
  return { tokens: usage?.tokens ?? 0, usd: usage?.usd ?? 0 };
}

async function invoke<Reply>(
  { archive, services }: Step,
  hook: HookSpec,
  role: HookRole<Reply>,
  request: HookRequest,
  signal: AbortSignal,
): Promise<HookOutcome> {
  if (hook.kind === 'http') return callHttpHook(hook, request.json, signal);
  if (hook.kind === 'module') return callModuleHook(hook, request.json, signal);

  const seconds = hook.timeoutSeconds ?? DEFAULT_HOOK_TIMEOUT_SECONDS;
  const result = await services.sandbox.run({
    argv: hook.command,
    stdin: hook.io === 'text' ? request.text : `${JSON.stringify(request.json)}\n`,
    workspace: new Map(),
    support: await loadFiles(archive, await archive.value<Manifest>(hook.files)),
    timeoutMs: seconds * 1000,
    signal,
  });
  const read = (): unknown =>
    hook.io === 'text' ? role.fromText(result.stdout) : replyIn(result.stdout, describeHook(role.name, hook));
  return crashOf(result, seconds) ?? { reply: read() };
}
