import { PRESETS } from '../../core/config/presets';
import { AccessError, InputError } from '../../core/errors';
import type { ModuleRef, Roles, RunSpec } from '../../core/run/spec';
import { loadFunction } from '../../infra/hooks/module-hook';
import { endpointOf } from '../../infra/models/providers';
import type { SandboxEnvironment } from '../../infra/sandbox/sandbox';
import { callees } from '../../methods/registry';

/** Loads the user's modules, so that a syntax error or a wrong export shows before anything is paid for. */
export async function checkModules(roles: Roles): Promise<void> {
  const modules: ModuleRef[] = [
    ...callees(roles).flatMap(([, callee]) => (callee.kind === 'module' ? [callee] : [])),
    ...Object.values(roles.policies).filter((policy) => typeof policy !== 'string' && 'path' in policy),
  ];
  for (const module of modules) await loadFunction(module);
}

/** For a run that this process will carry out with its own keys. */
export async function checkKeys(roles: Roles): Promise<void> {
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

/** Chooses this machine's sandbox for a run, and tries it. */
export async function checkSandbox({
  sandbox,
}: Pick<RunSpec, 'sandbox'>): Promise<SandboxEnvironment | undefined> {
  if (sandbox === undefined) return undefined;
  const { chooseEnvironment } = await import('../../infra/sandbox/choose-environment.js');
  const pool = new (await import('../../infra/sandbox/sandbox-pool.js')).SandboxPool();
  return chooseEnvironment(pool, sandbox.config, sandbox.programs).finally(() => pool.close());
}
