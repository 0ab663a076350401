import { PRESETS } from '../../core/config/presets';
import type { Callee, RunSpec } from '../../core/run/spec';
import { scorersIn } from '../../core/scorers/measures';
import { callees } from '../../methods/registry';
import type { RolePlanning } from './plan-command';
import { planEnvironment } from './plan-environment';
import type { MethodPlan } from './plan-method';

/** What a run needs of a sandbox; undefined if it runs no command. Refuses files that nothing would ever see. */
export async function planSandbox(
  planning: RolePlanning,
  { roles, idleKeys = [] }: MethodPlan,
): Promise<RunSpec['sandbox']> {
  const { loaded, artifacts } = planning;
  const { data, sandbox, proposer, oracle } = loaded.config;
  const { agent, scorer } = roles;
  const tools = agent?.kind === 'model' ? agent.tools : undefined;
  const hasWorkspace = agent?.kind === 'command' || tools !== undefined;
  if (data.files !== undefined && !hasWorkspace)
    throw loaded.errorAt(
      'data.files',
      'needs an agent with a workspace: a command, a preset, or a model with "tools"',
    );
  if (
    data.scorerFiles !== undefined &&
    ![...scorersIn(scorer), roles.oracle].some((each) => each?.kind === 'command')
  )
    throw loaded.errorAt('data.scorerFiles', 'needs a scorer that is a command');

  const commands = callees(roles).flatMap(([, callee]) => (callee.kind === 'command' ? callee : []));
  const programs = [
    ...commands.flatMap(({ preset, command }) => (preset ? PRESETS[preset].program : command.slice(0, 1))),
    ...Object.values(artifacts).flatMap(({ tests = [] }) => tests.slice(0, 1)),
    ...(callees(roles).some(hasShell) ? ['sh'] : []),
  ];
  const uploadsPolicy = Object.values(roles.policies).some(
    (each) => typeof each !== 'string' && 'command' in each,
  );
  // A relative path is in the workspace or among the hook's files, and not in the image.
  if (programs.length > 0 || (sandbox && uploadsPolicy))
    return {
      config: sandbox ?? {},
      programs: [...new Set(programs)].filter((name) => /^\/|^[^/]+$/.test(name)),
      ...(await planEnvironment(planning, commands, programs)),
    };
  // An evaluation leaves roles out, and these settings may be meant for those.
  if (idleKeys.includes('sandbox') || (!roles.proposer && proposer) || (!roles.oracle && oracle?.scorer))
    return undefined;
  if (sandbox) throw loaded.errorAt('sandbox', 'has no effect, since nothing in this config runs a command');
  // A model is told where a folder is.
  const [mounted] =
    Object.entries(loaded.config.artifacts).find(
      ([, { mount, strategy }]) => mount !== undefined && strategy !== 'file-tree',
    ) ?? [];
  if (mounted !== undefined && !hasWorkspace && !idleKeys.includes('mount'))
    throw loaded.errorAt(
      `artifacts.${mounted}.mount`,
      'has no effect, since nothing in this config has a workspace',
    );
  return undefined;
}

function hasShell([, callee]: Callee): boolean {
  return 'tools' in callee && Array.isArray(callee.tools) && callee.tools.includes('shell');
}
