// The contract of an A-Evolve workspace.
import { own } from '../collections';
import { isRecord, parseJson } from '../json';
import { MOST_EDITABLE_CHARS, textOf, type Folder } from './folder';
import { safePath } from './paths';
import { readSkill } from './skill';
import {
  LAYER_PATHS,
  mappingIn,
  readManifest,
  type Findings,
  type Manifest,
  type WorkspaceLayer,
} from './workspace-manifest';

export const MANIFEST_FILES = ['manifest.yaml', 'manifest.yml'];
const SYSTEM_PROMPT = 'prompts/system.md';
const REGISTRY = 'tools/registry.yaml';
const MOST_LINES_NAMED = 10;

function manifestOf(folder: Folder): string | undefined {
  return MANIFEST_FILES.find((name) => name in folder);
}

/** Other tools have a manifest.yaml too, so the file alone is not enough. */
export function isWorkspace(folder: Folder): boolean {
  const manifest = manifestOf(folder);
  return (
    manifest !== undefined &&
    (SYSTEM_PROMPT in folder ||
      /contract_version|evolvable_layers|reload_strategy/.test(textOf(folder[manifest]) ?? ''))
  );
}

/** Letter case counts, so that `Prompts/` is no way around a lock on any file system. */
export function isInLayers(path: string, layers: readonly WorkspaceLayer[]): boolean {
  return layers
    .map((layer) => LAYER_PATHS[layer])
    .some((place) => (place.endsWith('/') ? path.startsWith(place) : path === place));
}

export function describeLayers(layers: readonly WorkspaceLayer[]): string {
  return layers.map((layer) => LAYER_PATHS[layer]).join(', ') || 'nothing';
}

/** The manifest, with everything that is wrong with the workspace. */
export function readWorkspace(folder: Folder): Manifest & Findings {
  const file = manifestOf(folder);
  const { errors, warnings, ...manifest } =
    file === undefined
      ? { name: '', layers: [], errors: ['is missing'], warnings: [] }
      : readManifest(textOf(folder[file]));
  const inManifest = (finding: string): string => `${file ?? 'manifest.yaml'}: ${finding}`;
  const unread = Object.keys(folder).filter((path) => isMemory(path) && textOf(folder[path]) === null);
  return {
    ...manifest,
    errors: [...errors.map(inManifest), ...contentErrors(folder)],
    warnings: [
      ...warnings.map(inManifest),
      // A-Evolve loads such a skill under its folder's name.
      ...skillFaults(folder).map((fault) => `${fault}.`),
      ...unread.map(
        (path) => `${path} is not UTF-8 text of up to ${MOST_EDITABLE_CHARS} characters, so it can't evolve.`,
      ),
    ],
  };
}

/** What an edit would break in a workspace. A fault that was there before is not the edit's. */
export function workspaceDamage(before: Folder, after: Folder): string | undefined {
  const faultsOf = (folder: Folder): string[] => [...contentErrors(folder), ...skillFaults(folder)];
  const old = new Set(faultsOf(before));
  return faultsOf(after).find((fault) => !old.has(fault));
}

function contentErrors(folder: Folder): string[] {
  return [
    ...(SYSTEM_PROMPT in folder ? [] : [`${SYSTEM_PROMPT} is missing`]),
    ...registryErrors(folder).map((error) => `${REGISTRY}: ${error}`),
    ...Object.keys(folder)
      .filter(isMemory)
      .flatMap((path) => memoryErrors(path, textOf(folder[path]) ?? '')),
  ];
}

function registryErrors(folder: Folder): string[] {
  if (!(REGISTRY in folder)) return [];
  const registry = mappingIn(textOf(folder[REGISTRY]));
  if (typeof registry === 'string') return [registry];
  const tools = registry.tools ?? [];
  if (!Array.isArray(tools)) return ['tools must be a list'];
  const names = new Set<string>();
  return tools.flatMap((tool: unknown, index) => {
    if (!isRecord(tool) || typeof tool.name !== 'string' || tool.name === '')
      return [`tool ${index + 1} has no name`];
    const { name, file } = tool;
    const errors = names.has(name) ? [`"${name}" is there twice`] : [];
    names.add(name);
    const path = typeof file === 'string' ? safePath(file) : undefined;
    const isFound = path !== undefined && (own(folder, `tools/${path}`) ?? own(folder, path)) !== undefined;
    if (file !== undefined && !isFound)
      errors.push(`the file of "${name}", ${JSON.stringify(file)}, is missing`);
    return errors;
  });
}

function isMemory(path: string): boolean {
  return /^memory\/.+\.jsonl$/i.test(path);
}

function memoryErrors(path: string, text: string): string[] {
  const bad = text
    .split(/\r\n?|\n/)
    .flatMap((line, index) => (line.trim() === '' || isRecord(parseJson(line.trim())) ? [] : [index + 1]));
  if (bad.length === 0) return [];
  const lines =
    bad.slice(0, MOST_LINES_NAMED).join(', ') + (bad.length > MOST_LINES_NAMED ? ' and more' : '');
  return [`${path}, line${bad.length > 1 ? 's' : ''} ${lines}: each line must be one JSON object`];
}

/** A folder whose name begins with `_` holds drafts, and is no skill. */
function skillFaults(folder: Folder): string[] {
  const skills = new Set(Object.keys(folder).flatMap((path) => /^skills\/[^_/][^/]*\//.exec(path) ?? []));
  return [...skills].flatMap((skill) => {
    const file = folder[`${skill}SKILL.md`];
    const read = readSkill(file ? { 'SKILL.md': file } : {});
    return typeof read === 'string' ? [`${skill.slice(0, -1)}: ${read}`] : [];
  });
}
