import { limitsIn, type SandboxConfig } from '../../core/config/sandbox';
import { AccessError, InputError, required } from '../../core/errors';
import { crashOf } from '../../infra/hooks/command-hook';
import { DEFAULT_HOOK_TIMEOUT_SECONDS } from '../../infra/hooks/outcome';
import { assertAllowed, chooseEnvironment } from '../../infra/sandbox/choose-environment';
import type { Job, JobResult, Sandbox, SandboxEnvironment } from '../../infra/sandbox/sandbox';
import type { RunContext } from '../runs/run-context';

const pinned = new WeakMap<RunContext['spec'], SandboxEnvironment>();

/** The first worker to need it chooses for all, unless the run was pinned as it was created. */
export async function environmentOf({
  spec,
  records,
  services,
}: RunContext): Promise<SandboxEnvironment | undefined> {
  if (spec.sandbox === undefined) return undefined;
  const { config, programs } = spec.sandbox;
  const choose = (): Promise<SandboxEnvironment> =>
    chooseEnvironment(services.sandbox, config, programs).catch((error: unknown) => {
      // On a worker this is for the operator to mend, and the run can wait for that.
      throw error instanceof InputError ? new AccessError(error.message) : error;
    });
  const environment =
    pinned.get(spec) ?? (await records.environment()) ?? (await records.pinEnvironment(await choose()));
  pinned.set(spec, environment);
  return environment;
}

export type Command = Pick<Job, 'argv' | 'workspace' | 'signal'> &
  Partial<Pick<Job, 'stdin' | 'support' | 'env' | 'doorway'>> & { timeoutSeconds?: number };

/** `crash` says why the command didn't end by itself with status 0. */
export async function runInSandbox(
  context: RunContext,
  command: Command,
): Promise<JobResult & { crash?: string }> {
  const { config } = required(context.spec.sandbox, 'sandbox');
  const environment = required(await environmentOf(context), 'environment');
  assertAllowed(environment);
  return runJob(context.services.sandbox, environment, config, command);
}

export async function runJob(
  sandbox: Sandbox,
  environment: SandboxEnvironment,
  config: SandboxConfig,
  command: Command,
): Promise<JobResult & { crash?: string }> {
  const { timeoutSeconds = config.timeoutSeconds ?? DEFAULT_HOOK_TIMEOUT_SECONDS, env, ...given } = command;
  const job = {
    stdin: '',
    support: new Map(),
    ...given,
    environment,
    limits: limitsIn(config),
    env: { ...env, ...config.env },
    timeoutMs: timeoutSeconds * 1000,
  };
  const result = await sandbox.run(job);
  return { ...result, crash: crashOf(result, job) };
}
