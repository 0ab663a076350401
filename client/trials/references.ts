// Module references as the parts of a config.
import { isRecord } from '../../core/json';
import type { ModuleOptions, ModuleReference } from './types';

/** The artifact's id, and its folder in a sandbox. */
export const WORKSPACE = 'workspace';

export function isReference(value: unknown): value is ModuleReference {
  return typeof value === 'string' || (isRecord(value) && typeof value.module === 'string');
}

export function optionsOf(reference: ModuleReference): ModuleOptions {
  return typeof reference === 'string' ? { module: reference } : reference;
}

/** A config has the module under `key`. */
export function named<Key extends string>(
  key: Key,
  reference: ModuleReference,
): Record<Key, string> & Omit<ModuleOptions, 'module'> {
  const { module, ...options } = optionsOf(reference);
  return { ...options, ...({ [key]: module } as Record<Key, string>) };
}
