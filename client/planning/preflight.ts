import { attempt } from 'es-toolkit/util';
import { PRESETS } from '../../core/config/presets';
import { AccessError, InputError, messageOf } from '../../core/errors';
import type { ModuleRef, Roles, RunSpec } from '../../core/run/spec';
import { passedVariables } from '../../infra/hooks/command-hook';
import { lentFunction } from '../../infra/hooks/function-hook';
import { loadFunction } from '../../infra/hooks/module-hook';
import { AllowList } from '../../infra/host/allow-list';
import { endpointOf } from '../../infra/models/providers';
import { loadFiles } from '../../infra/sandbox/file-tree';
import type { SandboxEnvironment } from '../../infra/sandbox/sandbox';
import { callees } from '../../methods/registry';
import type { Plan } from './plan-run';

/** Loads the user's modules, so that a syntax error or a wrong export shows before anything is paid for. */
export async function checkModules(roles: Roles): Promise<void> {
  const modules: ModuleRef[] = [
    ...callees(roles).flatMap(([, callee]) => (callee.kind === 'module' ? [callee] : [])),
    ...Object.values(roles.policies).filter((policy) => typeof policy !== 'string' && 'path' in policy),
  ];
  for (const module of modules) await loadFunction(module);
}

/** For a run that this process will carry out with its own keys. */
export async function checkKeys(roles: Roles & Pick<RunSpec, 'sandbox'>): Promise<void> {
  const [unset] = attempt(() => passedVariables(roles.sandbox?.config ?? {}));
  if (unset) throw new InputError(`${messageOf(unset)}, and sandbox.passEnv names it`);
  for (const [role, callee] of callees(roles)) {
    try {
      if (callee.kind === 'model')
        await (await import('../../infra/models/language-model.js')).languageModel(callee);
      if (callee.kind === 'command' && callee.preset)
        endpointOf({ provider: PRESETS[callee.preset].provider });
      if (callee.kind === 'http' && callee.headers)
        (await import('../../infra/hooks/http-hook.js')).headersOf(callee);
    } catch (error) {
      throw error instanceof AccessError
        ? new InputError(`${error.message}, and the ${role} needs it`)
        : error;
    }
  }
}

/** A run whose hooks are functions can go on only in a program that has lent them. */
export function checkFunctions(spec: RunSpec): void {
  for (const [, callee] of callees(spec)) {
    const [error] = attempt(() => callee.kind === 'function' && lentFunction(spec, callee));
    if (error) throw new InputError(messageOf(error));
  }
}

/** Chooses this machine's sandbox for a run, and tries it. */
export async function checkSandbox({
  spec: { sandbox },
  staging,
}: Pick<Plan, 'spec' | 'staging'>): Promise<SandboxEnvironment | undefined> {
  if (sandbox === undefined) return undefined;
  const { chooseEnvironment } = await import('../../infra/sandbox/choose-environment.js');
  const pool = new (await import('../../infra/sandbox/sandbox-pool.js')).SandboxPool();
  const dependencies = await loadFiles(staging, sandbox.dependencies);
  const needs = { host: sandbox.host, dependencies, mayFetch: new AllowList(true).allowsNetwork };
  return chooseEnvironment(pool, sandbox.config, sandbox.programs, needs).finally(() => pool.close());
}
