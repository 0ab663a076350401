import { resolve } from 'node:path';
import type { BenchmarkConfig } from '../../core/config/hooks';
import { InputError, required } from '../../core/errors';
import type { ProgramConfig } from '../config/functions';
import { connect } from '../api';
import {
  AGENT_BLAST_RADIUS,
  folderConfigOf,
  withFiles,
  type EvolveOptions,
  type FolderConfig,
  type FolderResult,
} from '../evolve';
import { requireWorkspace } from '../planning/plan-folder';
import { nameFrom } from '../planning/plan-run';
import { requireMethods } from './load';
import { isReference, named, WORKSPACE } from './references';
import type { Evolvable, ModuleReference } from './types';

export interface WorkspaceConfig extends Omit<FolderConfig, 'agent' | 'data' | 'mount'> {
  /** A module here is an `Evolvable`. Any other agent of a config works too. */
  agent?: ModuleReference | FolderConfig['agent'];
  /** A `BenchmarkAdapter`, in place of `data` and `scorer`. */
  benchmark?: ModuleReference;
  /** The benchmark's own name for each split, such as `{validation: 'holdout'}`; null for one not to ask for. */
  splits?: BenchmarkConfig['splits'];
  /** The most tasks of each split. Default: 1,000. */
  limit?: number;
  data?: FolderConfig['data'];
  /** Default: 0.6, which is L1, if `tools` or `harness` may evolve, and otherwise 0.2. */
  blastRadius?: number;
  /** A completed run's workspace is exported into this folder, under its own name. */
  exportTo?: string;
  /** An agent in this process. It writes its state to `path` before the run, and reloads from the export. */
  live?: Evolvable;
}

/** `exported` is the evolved workspace's folder. */
export type WorkspaceResult = FolderResult & { exported?: string };

/** Evolves an A-Evolve workspace, within the layers that its manifest names. */
export async function evolveWorkspace(
  { exportTo, live, ...config }: WorkspaceConfig,
  options: EvolveOptions = {},
): Promise<WorkspaceResult> {
  const cwd = resolve(options.cwd ?? '.');
  checkParts(config);
  if (live) {
    if (exportTo === undefined) throw new InputError('"live" needs "exportTo", the folder to reload it from');
    requireMethods(live, 'the live agent', ['exportToFs', 'reloadFromFs']);
    await live.exportToFs(resolve(cwd, config.path));
  }

  const { run } = await (await connect(options)).open(await configFor(config, cwd), options);
  const { onProgress, signal } = options;
  const result = withFiles(await run.resume({ onProgress, signal }), WORKSPACE);
  if (exportTo === undefined || result.status !== 'completed') return result;

  const { files } = await run.export({ to: resolve(cwd, exportTo) });
  const exported = required(files[0], 'export').path;
  await live?.reloadFromFs(exported);
  return { ...result, exported };
}

function checkParts({ path, agent, benchmark, data, splits, limit }: WorkspaceConfig): void {
  if (typeof path !== 'string') throw new InputError('path must name the workspace folder');
  if ((benchmark === undefined) === (data === undefined))
    throw new InputError('give exactly one of benchmark and data');
  if (benchmark === undefined && (splits ?? limit) !== undefined)
    throw new InputError('splits and limit are only for a benchmark');
  if ((benchmark !== undefined && !isReference(benchmark)) || (typeof agent === 'object' && 'solve' in agent))
    throw new InputError(
      'an object can\'t reach a worker: give the agent and the benchmark as "./file.js#export"',
    );
}

async function configFor(config: WorkspaceConfig, cwd: string): Promise<ProgramConfig> {
  const { agent, benchmark, data, splits, limit, blastRadius, ...rest } = config;
  const { name, layers } = await requireWorkspace(resolve(cwd, rest.path), [rest.exclude ?? []].flat());
  const evolvesCode = layers.includes('tools') || layers.includes('harness');
  const folder = {
    ...rest,
    name: rest.name ?? nameFrom(name),
    agent: isReference(agent) ? named('evolvable', agent) : agent,
    data: data ?? { benchmark: { ...named('adapter', required(benchmark, 'benchmark')), splits, limit } },
  };
  return folderConfigOf(WORKSPACE, folder, {
    // An Evolvable is told where it is. Any other agent finds it where a config would put it.
    mount: isReference(agent) ? WORKSPACE : undefined,
    blastRadius: blastRadius ?? (evolvesCode ? AGENT_BLAST_RADIUS : undefined),
  });
}
