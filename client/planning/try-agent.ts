// Starts a command agent once, for nothing: it ends at its first request to a model.
import { mapValuesAsync } from '../../core/collections';
import { InputError } from '../../core/errors';
import { firstRequestOf } from '../../core/run/agent-request';
import { mayRepairAgent } from '../../core/run/preflight';
import { loadImage } from '../../infra/data/images';
import { mapImages } from '../../core/tasks/conversation';
import { gatewayDoorway } from '../../infra/gateway/gateway-server';
import { commandOf, runCommand } from '../../infra/hooks/command-hook';
import { copiesOfCandidate, workspaceAt } from '../../infra/runs/workspaces';
import { withDependencies } from '../../infra/sandbox/choose-environment';
import { loadFiles } from '../../infra/sandbox/file-tree';
import type { SandboxEnvironment } from '../../infra/sandbox/sandbox';
import { SandboxPool } from '../../infra/sandbox/sandbox-pool';
import type { Plan } from './plan-run';

const START_SECONDS = 60;

/** A crash is an error, unless it is the agent's own code that is to be evolved. Then it is the warning that is returned. */
export async function tryAgent(
  { spec, staging: archive, sample }: Plan,
  chosen: SandboxEnvironment,
): Promise<string[]> {
  const { agent, sandbox, artifacts } = spec;
  const [stored] = sample.tasks;
  if (agent?.kind !== 'command' || agent.preset || !sandbox || !stored) return [];
  const task = {
    ...stored,
    messages: stored.messages && (await mapImages(stored.messages, (url) => loadImage(archive, url))),
  };
  const contents = await mapValuesAsync(artifacts, ({ source }) => archive.text(source));
  const [context, attempt] = [
    { archive, spec },
    { task, contents },
  ];
  const request = firstRequestOf(artifacts, contents, task, 'validate');
  const command = await commandOf(archive, agent, {
    stdin: agent.io === 'text' ? task.input : `${JSON.stringify(request)}\n`,
    workspace: await workspaceAt(context, attempt),
    support: await copiesOfCandidate(context, agent, attempt),
  });
  const asked = new AbortController();
  const doorway = gatewayDoorway(() => {
    asked.abort();
    return new Promise(() => undefined);
  });
  const pool = new SandboxPool();
  try {
    const environment = await withDependencies(chosen, await loadFiles(archive, sandbox.dependencies), true);
    const job = { ...command, doorway, signal: asked.signal, timeoutSeconds: START_SECONDS };
    const { crash, exceeded, stderr } = await runCommand(pool, environment, sandbox.config, job);
    if (crash === undefined || exceeded === 'time') return [];
    const failure = `the agent failed on task ${task.id}: ${stderr.trim() ? `${crash.split(':')[0] ?? ''}:\n${stderr.trim()}` : crash}`;
    if (mayRepairAgent(artifacts, contents)) return [failure];
    throw new InputError(failure);
  } catch (error) {
    if (asked.signal.aborted) return [];
    throw error;
  } finally {
    await pool.close();
  }
}
