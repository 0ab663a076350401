import { AccessError, InputError, required } from '../../core/errors';
import { runCommand, type Command, type CommandResult } from '../../infra/hooks/command-hook';
import { assertAllowed, chooseEnvironment } from '../../infra/sandbox/choose-environment';
import type { SandboxEnvironment } from '../../infra/sandbox/sandbox';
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

export async function runInSandbox(context: RunContext, command: Command): Promise<CommandResult> {
  const { config } = required(context.spec.sandbox, 'sandbox');
  const environment = required(await environmentOf(context), 'environment');
  assertAllowed(environment);
  return runCommand(context.services.sandbox, environment, config, command);
}
