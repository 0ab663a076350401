// The program in a sandbox that speaks the command protocol for an Evolvable or a BenchmarkAdapter.
// It travels with its relative imports, so it may import no package.
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { messageOf } from '../../core/errors';
import { clipped } from '../../core/text';
import type { AgentReply, ScorerReply, ScorerRequest } from '../hook-types';
import { loadAgent, loadBenchmark } from './load';
import { judge, solve, type Limits } from './observe';
import { taskIn } from './task-rows';
import type { Observation, Task, Trajectory } from './types';

export interface BridgeSettings {
  role: 'agent' | 'benchmark';
  exportName: string;
  /** Where the workspace is mounted. */
  mount: string;
  /** Whether the other side is bridged too, so that whole tasks and trajectories pass between them. */
  paired: boolean;
}

/** What a benchmark's feedback is in the engine, as JSON. */
export type Verdict = Pick<Observation, 'feedback' | 'failure'>;

/** The engine cuts feedback at 20,000 characters, and cut JSON can't be read back. */
const MOST_VERDICT_CHARS = 19_000;
const CUT_TEXT_CHARS = 1500;
const NOTE_FOLDERS = ['memory', 'skills/_drafts'];
/** The sandbox keeps the real deadline. */
const LIMITS: Limits = { timeoutSeconds: Infinity, signal: new AbortController().signal };

function notesIn(workspace: string): Map<string, string> {
  const paths = NOTE_FOLDERS.filter((folder) => existsSync(join(workspace, folder))).flatMap((folder) =>
    readdirSync(join(workspace, folder), { withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ name }) => `${folder}/${name}`),
  );
  return new Map(paths.map((path) => [path, readFileSync(join(workspace, path), 'utf8')]));
}

/** What the agent learns by itself goes to the proposer, so that it reaches the library only through the gate. */
function added(before: Map<string, string>, after: Map<string, string>): Trajectory['notes'] {
  const notes = [...after].flatMap(([path, text]) => {
    const old = before.get(path) ?? '';
    return text === old ? [] : [[path, text.startsWith(old) ? text.slice(old.length) : text] as const];
  });
  return notes.length > 0 ? Object.fromEntries(notes) : undefined;
}

async function actAsAgent(path: string, settings: BridgeSettings, task: Task): Promise<AgentReply> {
  const workspace = resolve(settings.mount);
  mkdirSync(workspace, { recursive: true });
  const before = notesIn(workspace);
  const agent = await loadAgent(path, settings.exportName, workspace);
  await agent.reloadFromFs(workspace);
  const trajectory = await solve(agent, settings.paired ? taskIn(task) : task, LIMITS);
  await agent.exportToFs(workspace);
  if (!settings.paired) return { output: trajectory.output };
  return { output: JSON.stringify({ ...trajectory, notes: added(before, notesIn(workspace)) }) };
}

async function actAsScorer(
  path: string,
  { exportName, paired }: BridgeSettings,
  request: ScorerRequest,
): Promise<ScorerReply> {
  const task = taskIn(request.task);
  const trajectory = paired
    ? (JSON.parse(request.output) as Trajectory)
    : { taskId: task.id, output: request.output };
  const { feedback, failure } = await judge(await loadBenchmark(path, exportName), task, trajectory, LIMITS);
  return { score: feedback.score, feedback: verdictText({ feedback, failure }) };
}

/** One that is too long, or that JSON can't hold, loses `raw` and then the middle of its texts. */
function verdictText({ feedback, failure }: Verdict): string {
  const { success, score, detail } = feedback;
  for (const kept of [feedback, { success, score, detail }]) {
    try {
      const text = JSON.stringify({ feedback: kept, failure });
      if (text.length <= MOST_VERDICT_CHARS) return text;
    } catch {
      continue;
    }
  }
  return JSON.stringify({
    feedback: { success, score, detail: clipped(messageOf(detail ?? ''), CUT_TEXT_CHARS) },
    failure: failure && { ...failure, reason: clipped(failure.reason, CUT_TEXT_CHARS) },
  });
}

async function main(): Promise<void> {
  const path = resolve(process.argv[2] ?? '');
  const settings = JSON.parse(process.argv[3] ?? '') as BridgeSettings;
  // What the module prints is kept out of the reply.
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  const request = JSON.parse(readFileSync(0, 'utf8')) as ScorerRequest;
  const reply = await (
    settings.role === 'agent'
      ? actAsAgent(path, settings, request.task)
      : actAsScorer(path, settings, request)
  ).catch((error: unknown) => ({ error: messageOf(error) }));
  write(JSON.stringify(reply), () => process.exit(0));
}

void main();
