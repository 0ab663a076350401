import { AccessError, InputError, required } from '../../core/errors';
import { runCommand, type Command, type CommandResult } from '../../infra/hooks/command-hook';
import { assertAllowed, chooseEnvironment, withDependencies } from '../../infra/sandbox/choose-environment';
import { loadFiles } from '../../infra/sandbox/file-tree';
import { hostOf, type SandboxEnvironment } from '../../infra/sandbox/sandbox';
import type { RunContext } from '../runs/run-context';

const pinned = new WeakMap<RunContext['spec'], SandboxEnvironment>();
const built = new WeakMap<RunContext['spec'], SandboxEnvironment>();

/** The first worker to need it chooses for all, unless the run was pinned as it was created. */
export async function environmentOf({
  archive,
  spec,
  records,
  services,
}: RunContext): Promise<SandboxEnvironment | undefined> {
  if (spec.sandbox === undefined) return undefined;
  const { config, programs, dependencies } = spec.sandbox;
  const { allowsNetwork: mayFetch, embedded } = services.allowList;
  const choose = async (): Promise<SandboxEnvironment> => {
    const needs = { dependencies: await loadFiles(archive, dependencies), mayFetch, isRemote: !embedded };
    return chooseEnvironment(services.sandbox, config, programs, needs).catch(forOperator);
  };
  const environment =
    pinned.get(spec) ?? (await records.environment()) ?? (await records.pinEnvironment(await choose()));
  pinned.set(spec, environment);
  return environment;
}

/** On a worker this is for the operator to mend, and the run can wait for that. */
function forOperator(error: unknown): never {
  throw error instanceof InputError ? new AccessError(error.message) : error;
}

export async function runInSandbox(context: RunContext, command: Command): Promise<CommandResult> {
  const { spec, archive, services } = context;
  const { config, dependencies } = required(spec.sandbox, 'sandbox');
  const environment = required(await environmentOf(context), 'environment');
  assertAllowed(environment);
  if (hostOf(environment) && !services.allowList.embedded)
    throw new AccessError(
      "the run uses installations on its user's machine, which a cluster's worker doesn't show",
    );
  const ready =
    built.get(spec) ??
    (await withDependencies(
      environment,
      await loadFiles(archive, dependencies),
      services.allowList.allowsNetwork,
    ).catch(forOperator));
  built.set(spec, ready);
  return runCommand(services.sandbox, ready, config, command);
}
