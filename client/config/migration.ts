import { omitBy } from 'es-toolkit/object';
import { isEqual, isUndefined } from 'es-toolkit/predicate';
import type { ModelConfig } from '../../core/config/hooks';
import { isModel, withModel } from '../planning/plan-model';
import { libraryNameOf, nameFrom } from '../planning/plan-run';
import { checkConfig, type ConfigSource } from './load-config';

export interface Migration extends Pick<ModelConfig, 'price' | 'baseUrl'> {
  to: string;
  margin?: number;
}

/** The config of a run that tunes the prompt for a second model, in a library of its own, to match the first. */
export function migrated(source: ConfigSource, { to, margin, ...settings }: Migration): ConfigSource {
  const loaded = checkConfig(source);
  const written = source.value as Record<string, unknown>;
  const { agent } = written;
  if (!isModel(agent)) throw loaded.errorAt('agent', 'is no model, so there is none to move from');
  if (loaded.config.match)
    throw loaded.errorAt('match', 'is set already. Use "ratchet run" for this config.');
  const second = { ...withModel(agent, to), ...omitBy(settings, isUndefined) };
  if (isEqual(second, agent)) throw loaded.errorAt('agent.model', `is ${to} already`);
  const library = libraryNameOf(loaded);
  const name = `${library.slice(0, 40)}.${nameFrom(to).slice(-39)}`;
  return {
    ...source,
    value: { ...written, name, library: name, agent: second, match: { agent, library, margin } },
  };
}
