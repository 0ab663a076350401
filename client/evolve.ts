import { InputError, required } from '../core/errors';
import type { Json } from '../core/json';
import type { RunResult } from '../core/run/result';
import { connect, type ConnectOptions } from './api';
import type { ProgramConfig } from './config/functions';
import type { ConfigInput } from './config/load-config';
import type { OpenOptions } from './ratchet';
import type { FollowOptions } from './runs/run-handle';

export type EvolveOptions = ConnectOptions & OpenOptions & FollowOptions;

/**
 * Runs a config to its end, or until it pauses: look at the result's `status`. Called again after a crash, it
 * continues the same run. Bad config or data rejects with an `InputError` before anything is paid for.
 */
export async function evolve(config: ConfigInput, options: EvolveOptions = {}): Promise<RunResult> {
  const { run } = await (await connect(options)).open(config, options);
  return run.resume({ onProgress: options.onProgress, signal: options.signal });
}

/** What the `evolve…` shorthands share: the rest of a config, with shorter ways to give data and a model. */
export interface Shorthand extends Omit<ProgramConfig, 'artifacts' | 'data' | 'agent'> {
  /** A file's path, the rows themselves, or a whole `data` section. */
  data: string | Record<string, Json>[] | ProgramConfig['data'];
  /** Short for `agent: {model}`. */
  model?: string;
  agent?: ProgramConfig['agent'];
}

function configOf(
  { data, model, agent, ...rest }: Shorthand,
  artifacts: ProgramConfig['artifacts'],
): ProgramConfig {
  if ((model === undefined) === (agent === undefined))
    throw new InputError('give exactly one of model and agent');
  return {
    ...rest,
    artifacts,
    data: typeof data === 'string' ? { path: data } : Array.isArray(data) ? { rows: data } : data,
    agent: agent ?? { model: required(model, 'model') },
  };
}

export interface SkillConfig extends Shorthand {
  /** The instructions to start from. */
  skill?: string;
  /** The file that holds them, in place of `skill`. */
  path?: string;
  /** Default: `single-slot`. */
  strategy?: 'single-slot' | 'append-rules' | 'keyed-rules';
}

/** Evolves one text of instructions. The result's `skill` is the evolved text. */
export async function evolveSkill(
  { skill, path, strategy, ...rest }: SkillConfig,
  options?: EvolveOptions,
): Promise<RunResult & { skill: string }> {
  const result = await evolve(configOf(rest, { skill: { strategy, initial: skill, path } }), options);
  return { ...result, skill: required(result.artifacts.skill, 'skill').rendered };
}

export interface FolderConfig
  extends Shorthand, Pick<ArtifactInput, 'mount' | 'exclude' | 'frozenFiles' | 'approval'> {
  /** The folder to start from. It is left as it is until you export. */
  path: string;
}

export interface CodeConfig extends FolderConfig {
  /** What every candidate must pass, run in its folder. Default: `python3 -m pytest -q`. */
  tests?: string[];
}

type ArtifactInput = NonNullable<ProgramConfig['artifacts']>[string];

/** `files` has each file's evolved text, or null for a binary one. */
export type FolderResult = RunResult & { files: Record<string, string | null> };

/** An agent's own definition or code can change anything that it does, so it is L1. */
export const AGENT_BLAST_RADIUS = 0.6;

export function folderConfigOf(
  id: string,
  { path, exclude, frozenFiles, approval, ...rest }: Omit<FolderConfig, 'mount'>,
  declared: ArtifactInput,
): ProgramConfig {
  return configOf(rest, {
    [id]: { strategy: 'file-tree', path, exclude, frozenFiles, approval, ...declared },
  });
}

async function evolveFolder(
  id: string,
  { mount, ...config }: FolderConfig,
  declared: ArtifactInput,
  options?: EvolveOptions,
): Promise<FolderResult> {
  return withFiles(await evolve(folderConfigOf(id, config, { mount, ...declared }), options), id);
}

export function withFiles(result: RunResult, id: string): FolderResult {
  return {
    ...result,
    files: JSON.parse(required(result.artifacts[id], id).rendered) as FolderResult['files'],
  };
}

/** Evolves an Agent Skills folder, and keeps it valid. */
export function evolveSkillDir(config: FolderConfig, options?: EvolveOptions): Promise<FolderResult> {
  return evolveFolder('skill', config, {}, options);
}

/** Evolves a folder that defines an agent: its prompts, subagents and settings. */
export function evolveAgentDir(config: FolderConfig, options?: EvolveOptions): Promise<FolderResult> {
  return evolveFolder('agent', config, { blastRadius: AGENT_BLAST_RADIUS }, options);
}

/** Evolves an agent's code behind tests that no candidate can rewrite. */
export function evolveAgentCode(
  { tests = ['python3', '-m', 'pytest', '-q'], ...config }: CodeConfig,
  options?: EvolveOptions,
): Promise<FolderResult> {
  return evolveFolder('agent', config, { blastRadius: AGENT_BLAST_RADIUS, tests }, options);
}
