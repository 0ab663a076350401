import { z } from 'zod';
import { NO_COST, type Cost } from '../../core/budget/usage';
import { share } from '../../core/config/building-blocks';
import { InputError } from '../../core/errors';
import { asText, isRecord, type Json } from '../../core/json';
import type { Hash } from '../../core/names';
import type { TraceStep } from '../../core/proposer/trace';
import type { CommandSpec, HookSpec } from '../../core/run/spec';
import { clipped } from '../../core/text';
import { commandOf, replyIn } from '../../infra/hooks/command-hook';
import { callFunctionHook } from '../../infra/hooks/function-hook';
import { callHttpHook } from '../../infra/hooks/http-hook';
import { callModuleHook } from '../../infra/hooks/module-hook';
import type { HookOutcome } from '../../infra/hooks/outcome';
import { storeFiles, type FileEntry, type FileTree } from '../../infra/sandbox/file-tree';
import { checkReply } from '../policies/ruling';
import { runInSandbox } from '../sandboxes/run-in-sandbox';
import type { Call } from './ask-model';
import { MeteredGateway } from './metered-gateway';
import type { Step } from './paid-step';

export interface HookRole<Reply> {
  name: 'agent' | 'scorer' | 'proposer' | 'evaluator';
  reply: z.ZodType<Reply>;
  /** For `io: text`: the reply that a program's output stands for. */
  fromText(stdout: string): unknown;
  /** Set where the hook's own failure is the user's to fix. Such a failure is never journalled. */
  onError?: (error: string) => never;
}

export interface HookRequest<Reply> {
  json: unknown;
  /** What an `io: text` program reads. */
  text: string;
  /** What a command starts in. It is loaded only if the journal has no reply. */
  workspace?: () => Promise<FileTree>;
  /** Laid over the command's own files. */
  support?: () => Promise<FileTree>;
  /** See `Meter.pay`. */
  goesIntoSummary?: (reply: HookReply<Reply>) => boolean;
}

/** A command agent's reply names the workspace that it left. */
export type HookReply<Reply> = ((Reply & { workspace?: Hash }) | { error: string }) & { trace?: TraceStep[] };

export const stagesSchema = z.record(z.string(), share).optional();

const usageSchema = z.object({
  usage: z.object({ tokens: z.number().min(0).nullish(), usd: z.number().min(0).nullish() }).nullish(),
});

const stepSchema = z.object({
  name: z.string().nullish(),
  input: z.json().optional(),
  output: z.json().optional(),
});
/** A reply that has something else under this name has no trace. */
const traceSchema = z.object({ trace: z.array(stepSchema) });
const STEP_CHARS = 40_000;

function describeHook(role: string, hook: HookSpec): string {
  if (hook.kind === 'function') return `the ${hook.name}`;
  const where =
    hook.kind === 'http'
      ? hook.http.replace(/\?.*/, '')
      : hook.kind === 'module'
        ? hook.path
        : (hook.label ?? hook.preset ?? hook.command.join(' '));
  return `the ${role} (${clipped(where, 120)})`;
}

/** The hook's own, or else what went through the gateway. */
function traceOf(reply: unknown, gateway: MeteredGateway): TraceStep[] | undefined {
  const told = traceSchema.safeParse(reply).data?.trace ?? [];
  const steps = (told.length > 0 ? told : gateway.trace).map(({ name, input, output }) => ({
    name: name ?? undefined,
    input: clipped(asText(input), STEP_CHARS),
    output: clipped(asText(output), STEP_CHARS),
  }));
  return steps.length > 0 ? steps : undefined;
}

/** Calls any kind of hook. A malformed reply is the user's fault, and stops the run. */
export async function askHook<Reply>(
  step: Step,
  call: Call,
  hook: HookSpec,
  role: HookRole<Reply>,
  request: HookRequest<Reply>,
): Promise<HookReply<Reply>> {
  const who = describeHook(role.name, hook);
  const most = hook.maxUsage && { ...NO_COST, ...hook.maxUsage };
  const openGateway = (): MeteredGateway =>
    new MeteredGateway(step.meter, call, {
      ...(hook.kind === 'command' && hook),
      needsPrice: !step.spec.settings.hasDefaultBudget,
    });

  const { value } = await step.meter.pay<HookReply<Reply>>(
    { ...call, most, endpoint: hook.kind === 'http' ? hook.http : undefined },
    async (signal) => {
      const gateway = openGateway();
      const outcome: HookOutcome & { workspace?: Hash } =
        hook.kind === 'command'
          ? await callCommandHook(step, hook, role, request, gateway, signal)
          : await (hook.kind === 'http'
              ? callHttpHook(hook, request.json, signal)
              : hook.kind === 'module'
                ? callModuleHook(hook, request.json, signal)
                : callFunctionHook(step.spec, hook, request.json, signal));
      const reply = 'reply' in outcome ? outcome.reply : { error: outcome.crash };
      const read = readReply(role, reply, who);
      // The gateway has charged for what went through it, and a command with no network can pay for nothing else.
      const canSpendUnseen =
        hook.kind !== 'command' || (hook.io === 'json' && step.spec.sandbox?.config.network === true);
      const cost = gateway.wasUsed
        ? NO_COST
        : reportedCost(step, reply, who, canSpendUnseen && !('error' in read));
      const trace = role.name === 'agent' ? traceOf(reply, gateway) : undefined;
      return {
        value: { ...('error' in read ? read : { ...read.reply, workspace: outcome.workspace }), trace },
        cost,
      };
    },
    request.goesIntoSummary,
  );
  if (hook.kind === 'command') await openGateway().settle();
  return value;
}

export function readReply<Reply>(
  role: HookRole<Reply>,
  reply: unknown,
  who: string,
): { reply: Reply } | { error: string } {
  checkReply(usageSchema, reply, who);
  const error = isRecord(reply) ? (reply.error as Json | undefined) : undefined;
  if (error === undefined || error === null) return { reply: checkReply(role.reply, reply, who) };
  role.onError?.(`${who} failed: ${clipped(asText(error), 500)}`);
  return { error: asText(error) };
}

function reportedCost({ meter, spec }: Step, reply: unknown, who: string, mustReport: boolean): Cost {
  const { usage } = checkReply(usageSchema, reply, who);
  for (const key of ['tokens', 'usd'] as const) {
    if (
      mustReport &&
      !spec.settings.hasDefaultBudget &&
      meter.terms.metered[key] &&
      typeof usage?.[key] !== 'number'
    ) {
      throw new InputError(
        `budget.${key} can't be kept, because ${who} reports no usage.${key}. Report it, or use budget.calls.`,
      );
    }
  }
  return { tokens: usage?.tokens ?? 0, usd: usage?.usd ?? 0 };
}

async function callCommandHook<Reply>(
  step: Step,
  hook: CommandSpec,
  role: HookRole<Reply>,
  request: HookRequest<Reply>,
  gateway: MeteredGateway,
  abandoned: AbortSignal,
): Promise<HookOutcome & { workspace?: Hash }> {
  const command = await commandOf(step.archive, hook, {
    stdin: hook.io === 'text' ? request.text : `${JSON.stringify(request.json)}\n`,
    workspace: (await request.workspace?.()) ?? new Map<string, FileEntry>(),
    support: (await request.support?.()) ?? new Map<string, FileEntry>(),
  });
  const { crash, stdout, files, exceeded } = await gateway.during(abandoned, (doorway, signal) =>
    runInSandbox(step, { ...command, doorway, signal }),
  );
  const runsEvolvedCode = Object.values(step.spec.artifacts).some(({ strategy }) => strategy === 'file-tree');
  // A scorer that runs what the agent wrote is stopped by that code's loop or leak, and not by its own.
  if (
    role.name === 'scorer' &&
    exceeded &&
    (runsEvolvedCode || step.spec.agent?.kind === 'command' || 'tools' in (step.spec.agent ?? {}))
  ) {
    return { reply: { score: 0, feedback: `While it was scored, ${crash ?? ''}` } };
  }
  if (crash !== undefined) return { crash };
  if (role.name !== 'agent' && role.name !== 'evaluator') return { reply: replyOf(hook, role, stdout) };

  try {
    const reply = replyOf(hook, role, stdout);
    readReply(role, reply, describeHook(role.name, hook));
    return { reply, workspace: files && (await storeFiles(step.archive, files)) };
  } catch (error) {
    // Where evolved code ran, a malformed reply is the candidate's fault.
    if (error instanceof InputError && (runsEvolvedCode || role.name === 'evaluator'))
      return { crash: error.message };
    throw error;
  }
}

function replyOf<Reply>(hook: CommandSpec, role: HookRole<Reply>, stdout: string): unknown {
  return hook.io === 'text' ? role.fromText(stdout) : replyIn(stdout, describeHook(role.name, hook));
}
