import { PRESETS } from '../../core/config/presets';
import { callees, type Roles } from '../../core/run/roles';
import type { AgentSpec, ArtifactSpec, RunSpec } from '../../core/run/spec';
import type { LoadedConfig } from '../config/load-config';

/** What a run needs of a sandbox; undefined if it runs no command. Refuses files that nothing would ever see. */
export function planSandbox(
  loaded: LoadedConfig,
  roles: Roles,
  artifacts: Record<string, ArtifactSpec>,
): RunSpec['sandbox'] {
  const { data, sandbox, proposer } = loaded.config;
  const { agent, scorer, decision } = roles;
  const tools = agent?.kind === 'model' ? agent.tools : undefined;
  const hasWorkspace = agent?.kind === 'command' || tools !== undefined;
  if (data.files !== undefined && !hasWorkspace)
    throw loaded.errorAt(
      'data.files',
      'needs an agent with a workspace: a command, a preset, or a model with "tools"',
    );
  if (data.scorerFiles !== undefined && scorer?.kind !== 'command' && roles.oracle?.kind !== 'command')
    throw loaded.errorAt('data.scorerFiles', 'needs a scorer that is a command');

  const programs = [
    ...callees(roles).flatMap(([, callee]) =>
      callee.kind !== 'command'
        ? []
        : callee.preset
          ? PRESETS[callee.preset].program
          : callee.command.slice(0, 1),
    ),
    ...Object.values(artifacts).flatMap(({ tests = [] }) => tests.slice(0, 1)),
    ...([agent, decision?.assessor, ...Object.values(decision?.actors ?? {})].some(hasShell) ? ['sh'] : []),
  ];
  // A relative path is in the workspace or among the hook's files, and not in the image.
  if (programs.length > 0)
    return {
      config: sandbox ?? {},
      programs: [...new Set(programs)].filter((name) => /^\/|^[^/]+$/.test(name)),
    };
  // An evaluation has no proposer, and the sandbox may be meant for that.
  if (sandbox && (roles.proposer !== undefined || proposer === undefined))
    throw loaded.errorAt('sandbox', 'has no effect, since nothing in this config runs a command');
  return undefined;
}

function hasShell(agent: AgentSpec | undefined): boolean {
  return agent?.kind === 'model' && agent.tools?.includes('shell') === true;
}
