import { limitsIn, type SandboxConfig } from '../../core/config/sandbox';
import { InputError } from '../../core/errors';
import { parseReply } from '../../core/json';
import { clipped } from '../../core/text';
import {
  MOST_WORKSPACE,
  type Job,
  type JobResult,
  type Limit,
  type Sandbox,
  type SandboxEnvironment,
} from '../sandbox/sandbox';
import { DEFAULT_HOOK_TIMEOUT_SECONDS, MOST_REPLY_BYTES } from './outcome';

export type Command = Pick<Job, 'argv'> &
  Partial<Omit<Job, 'environment' | 'limits' | 'timeoutMs'>> & { timeoutSeconds?: number };

/** `crash` says why the command didn't end by itself with status 0. */
export type CommandResult = JobResult & { crash?: string };

export async function runCommand(
  sandbox: Sandbox,
  environment: SandboxEnvironment,
  config: SandboxConfig,
  command: Command,
): Promise<CommandResult> {
  const { timeoutSeconds = config.timeoutSeconds ?? DEFAULT_HOOK_TIMEOUT_SECONDS, env, ...given } = command;
  const job = {
    stdin: '',
    workspace: new Map(),
    support: new Map(),
    signal: new AbortController().signal,
    ...given,
    environment,
    limits: limitsIn(config),
    env: { ...env, ...config.env },
    timeoutMs: timeoutSeconds * 1000,
  };
  const result = await sandbox.run(job);
  return { ...result, crash: crashOf(result, job) };
}

function megabytes(bytes: number): string {
  return `${Math.round(bytes / 1024 / 1024)} MB`;
}

function crashOf(
  { exceeded, exitCode, files, stdout, stderr }: JobResult,
  { limits, timeoutMs }: Job,
): string | undefined {
  const reasons: Record<Limit, string> = {
    time: `it did not finish within ${timeoutMs / 1000} s`,
    output: `it wrote more than ${megabytes(MOST_REPLY_BYTES)} of output`,
    memory: `it used more than ${megabytes(limits.memory)} of memory`,
    disk: `it filled its ${megabytes(limits.disk)} of disk`,
    processes: `it reached the limit of ${limits.processes} processes`,
    workspace: `it left more than ${MOST_WORKSPACE.megabytes} MB or ${MOST_WORKSPACE.files} files in its workspace`,
  };
  if (exitCode === 0 && files) return undefined;
  const reason = exceeded
    ? reasons[exceeded]
    : files
      ? `it exited with status ${exitCode}`
      : 'it broke its sandbox';
  const said = clipped(stderr.trim() || stdout.trim(), exceeded ? 500 : 4000);
  return said === '' ? reason : `${reason}: ${said}`;
}

/** All of stdout, or its last line, since libraries print as they please. */
export function replyIn(stdout: string, who: string): unknown {
  const text = stdout.trim();
  const reply = parseReply(text) ?? parseReply(text.slice(text.lastIndexOf('\n') + 1));
  if (reply !== undefined) return reply;
  throw new InputError(
    `${who} printed something other than JSON: ${JSON.stringify(clipped(text, 120))}. A plain program needs "io: text".`,
  );
}
