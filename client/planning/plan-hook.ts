import { own } from '../../core/collections';
import type { HookConfig, PresetConfig } from '../../core/config/hooks';
import type { HookSpec } from '../../core/run/spec';
import { hashBytes } from '../../infra/store/hashing';
import { planCommand, planPreset, type RolePlanning } from './plan-command';
import type { Role } from './plan-model';
import { planModuleHook } from './plan-module';

export async function planHook(
  planning: RolePlanning,
  role: Role | 'evaluator',
  hook: HookConfig | PresetConfig,
): Promise<HookSpec> {
  if ('http' in hook) return { kind: 'http', ...hook };
  if ('preset' in hook) return planPreset(hook);
  if ('command' in hook) return planCommand(planning, role, hook);
  if ('module' in hook) return planModuleHook(planning, role, hook);

  const { loaded, fleet } = planning;
  const { function: name, ...options } = hook;
  const lent = own(loaded.functions ?? {}, name);
  if (lent === undefined)
    throw loaded.errorAt(
      `${role}.function`,
      'must be a function. In a file, write {module: ./file.js#export}.',
    );
  if (fleet)
    throw loaded.errorAt(
      role,
      "a function lives in this process, where a cluster's workers can't call it. Give a module, a command or a URL.",
    );
  return { kind: 'function', name, digest: hashBytes(lent.source), ...options };
}
