import { AccessError, InputError } from '../../core/errors';
import type { HookSpec, ModelSpec, ModuleRef } from '../../core/run/spec';
import { loadFunction } from '../../infra/hooks/module-hook';
import { endpointOf } from '../../infra/models/providers';
import type { Roles } from './plan-roles';

/** The models and hooks that a run calls, by role. */
export function callees({ agent, scorer, proposer }: Roles): [role: string, callee: ModelSpec | HookSpec][] {
  const roles = Object.entries({ agent, scorer: scorer.kind === 'judge' ? scorer.model : scorer, proposer });
  return roles.flatMap(([role, callee]) =>
    callee === undefined || callee.kind === 'built-in' || callee.kind === 'examples' ? [] : [[role, callee]],
  );
}

/** Loads the user's modules, so that a syntax error or a wrong export shows before anything is paid for. */
export async function checkModules(roles: Roles): Promise<void> {
  const modules: ModuleRef[] = [
    ...callees(roles).flatMap(([, callee]) => (callee.kind === 'module' ? [callee] : [])),
    ...Object.values(roles.policies).filter((policy) => typeof policy !== 'string'),
  ];
  for (const module of modules) await loadFunction(module);
}

/** For a run that this process will carry out with its own keys. */
export async function checkKeys(roles: Roles): Promise<void> {
  for (const [role, callee] of callees(roles)) {
    try {
      if (callee.kind === 'model') endpointOf(callee);
      if (callee.kind === 'http' && callee.headers)
        (await import('../../infra/hooks/http-hook.js')).headersOf(callee);
    } catch (error) {
      throw error instanceof AccessError
        ? new InputError(`${error.message}, and the ${role} needs it`)
        : error;
    }
  }
}
