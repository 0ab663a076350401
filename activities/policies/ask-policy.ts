// Calls a user's own policy: inside the worker if the operator has installed it, and otherwise in a sandbox.
import { retry } from 'es-toolkit/function';
import type { z } from 'zod';
import { AccessError, InputError, messageOf } from '../../core/errors';
import type { CommandSpec, PolicySpecs } from '../../core/run/spec';
import { replyIn, runCommand, type Command } from '../../infra/hooks/command-hook';
import { callModuleHook } from '../../infra/hooks/module-hook';
import { chooseEnvironment } from '../../infra/sandbox/choose-environment';
import { loadFiles } from '../../infra/sandbox/file-tree';
import type { RunContext } from '../runs/run-context';
import { checkReply } from './ruling';

export const POLICY_SECONDS = 60;
const ASKED_BY_CONTROL = ['staleness', 'conflict', 'fusion', 'promotion'] as const;

/** Takes the arguments of an uploaded module's runner, and only looks for the export. */
const LOADER = `
const [file, name] = process.argv.slice(1);
import(require('url').pathToFileURL(file)).then((exported) => {
  if ([exported[name], exported.default?.[name]].some((each) => typeof each === 'function')) process.exit(0);
  console.error('it exports no function "' + name + '"');
  process.exit(1);
});`;

export async function askPolicy<T>(
  context: RunContext,
  name: keyof PolicySpecs,
  request: unknown,
  schema: z.ZodType<T>,
  timeoutSeconds = POLICY_SECONDS,
): Promise<T> {
  const policy = context.spec.policies[name];
  if (typeof policy === 'string') throw new Error(`policies.${name} is built in`);
  const who = `policies.${name} (${'path' in policy ? policy.path : (policy.label ?? '')})`;
  if ('command' in policy) {
    const stdout = await outputOf(context, who, policy, { stdin: JSON.stringify(request), timeoutSeconds });
    return checkReply(schema, replyIn(stdout, who), who);
  }
  const outcome = await callModuleHook({ ...policy, timeoutSeconds }, request, new AbortController().signal);
  if ('crash' in outcome) throw new InputError(`${who} failed: ${outcome.crash}`);
  return checkReply(schema, outcome.reply, who);
}

/** These are first asked when much has been paid for, so a control worker loads them before anything is. */
export async function checkUploadedPolicies(context: RunContext): Promise<void> {
  for (const name of context.spec.settings.evaluation ? [] : ASKED_BY_CONTROL) {
    const policy = context.spec.policies[name];
    if (typeof policy === 'string' || 'path' in policy) continue;
    const who = `policies.${name} (${policy.label ?? ''}), which runs on control workers,`;
    const argv = ['node', '-e', LOADER, '--', ...policy.command.slice(-2)];
    await outputOf(context, who, policy, { argv, timeoutSeconds: POLICY_SECONDS });
  }
}

/**
 * No score depends on a policy's sandbox, so each worker uses its own, and not the one that the run has pinned.
 * A library's merge may be waiting, so a sandbox that stays broken ends the run.
 */
async function outputOf(
  { services, archive, spec }: RunContext,
  who: string,
  { command, files }: CommandSpec,
  given: Partial<Command>,
): Promise<string> {
  const config = spec.sandbox?.config ?? {};
  services.allowList.assertSandbox(config);
  const job = { argv: command, support: await loadFiles(archive, files), ...given };
  const { crash, stdout } = await retry(
    async () =>
      runCommand(services.sandbox, await chooseEnvironment(services.sandbox, config, ['node']), config, job),
    { retries: 3, delay: 2000 },
  ).catch((error: unknown) => {
    throw new AccessError(
      `${who} needs a sandbox, or its folder in RATCHET_ALLOW_MODULES: ${messageOf(error)}`,
    );
  });
  if (crash !== undefined) throw new InputError(`${who} failed: ${crash}`);
  return stdout;
}
