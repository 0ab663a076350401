// The manifest of an A-Evolve workspace.
import { parse } from 'yaml';
import { suggestion } from '../config/building-blocks';
import { messageOf } from '../errors';
import { isRecord } from '../json';

/** What each layer holds: a folder, or one file. */
export const LAYER_PATHS = {
  prompts: 'prompts/',
  skills: 'skills/',
  memory: 'memory/',
  tools: 'tools/',
  harness: 'harness.py',
};

export type WorkspaceLayer = keyof typeof LAYER_PATHS;

export interface Manifest {
  name: string;
  layers: WorkspaceLayer[];
}

export interface Findings {
  errors: string[];
  warnings: string[];
}

const DEFAULT_LAYERS: WorkspaceLayer[] = ['prompts', 'skills', 'memory'];
const KEYS = ['name', 'version', 'contract_version', 'agent', 'evolvable_layers', 'reload_strategy'];

/** A YAML mapping, or what is wrong with it. An empty file is an empty mapping. */
export function mappingIn(text: string | null): Record<string, unknown> | string {
  if (text === null) return 'must be UTF-8 text';
  try {
    const value: unknown = parse(text.replace(/\r(?!\n)/g, '\n'), { logLevel: 'error', merge: true }) ?? {};
    return isRecord(value) ? value : 'must be a mapping';
  } catch (error) {
    return `not valid YAML: ${messageOf(error).split('\n')[0]?.replace(/:$/, '') ?? ''}`;
  }
}

/** The manifest means nothing if there are errors. */
export function readManifest(text: string | null): Manifest & Findings {
  const fields = mappingIn(text);
  if (typeof fields === 'string') return { name: '', layers: [], errors: [fields], warnings: [] };
  const findings: Findings = { errors: [], warnings: [] };
  const { errors, warnings } = findings;
  const { name, contract_version: contract = '1.0', reload_strategy: reload = 'cold', agent } = fields;

  const label = typeof name === 'string' || typeof name === 'number' ? String(name).trim() : '';
  if (label === '') errors.push('name is missing');
  // Without quotes, YAML reads 1.0 as a number.
  if (contract !== '1.0' && contract !== 1)
    errors.push(`contract_version is ${JSON.stringify(contract)}, and only "1.0" is supported`);
  if (reload === 'hot')
    warnings.push('"reload_strategy: hot" is ignored, since every rollout starts a new agent.');
  else if (reload !== 'cold')
    errors.push(`reload_strategy is ${JSON.stringify(reload)}, and must be hot or cold`);
  if (agent !== undefined) warnings.push('"agent" is ignored, since the run names its own agent.');

  for (const key of Object.keys(fields).filter((each) => !KEYS.includes(each))) {
    const advice = suggestion(key, KEYS);
    // Ignoring this one would unlock layers that the user meant to lock.
    if (advice.includes('"evolvable_layers"')) errors.push(`unknown key "${key}".${advice}`);
    else warnings.push(`"${key}" is not known, and is ignored.${advice}`);
  }
  return { name: label, layers: layersIn(fields.evolvable_layers, findings), ...findings };
}

function layersIn(given: unknown, { errors, warnings }: Findings): WorkspaceLayer[] {
  if (given === undefined) return DEFAULT_LAYERS;
  if (!Array.isArray(given)) {
    errors.push('evolvable_layers must be a list, such as [prompts, skills, memory]');
    return [];
  }
  const known = Object.keys(LAYER_PATHS) as WorkspaceLayer[];
  for (const layer of given.filter((each) => !known.some((name) => name === each)))
    errors.push(
      `evolvable_layers has the unknown layer ${JSON.stringify(layer)}.${suggestion(String(layer), known)}`,
    );
  if (given.length === 0) warnings.push('evolvable_layers is empty, so every edit will be refused.');
  return known.filter((layer) => given.includes(layer));
}
