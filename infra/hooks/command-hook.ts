import { limitsIn, type SandboxConfig } from '../../core/config/sandbox';
import { AccessError, InputError } from '../../core/errors';
import { foldersAbove, under } from '../../core/files/paths';
import { parseReply } from '../../core/json';
import type { CommandSpec } from '../../core/run/spec';
import { clipped } from '../../core/text';
import { readSecret, redacted, withoutKeys } from '../host/secrets';
import { LINK, loadFiles, overlay, type FileEntry } from '../sandbox/file-tree';
import {
  MOST_WORKSPACE,
  SUPPORT_FOLDER,
  type Job,
  type JobResult,
  type Limit,
  type Sandbox,
  type SandboxEnvironment,
} from '../sandbox/sandbox';
import type { Archive } from '../store/archive';
import { DEFAULT_HOOK_TIMEOUT_SECONDS, MOST_REPLY_BYTES } from './outcome';

export type Command = Pick<Job, 'argv'> &
  Partial<Omit<Job, 'environment' | 'limits' | 'timeoutMs'>> & { timeoutSeconds?: number };

/** `crash` says why the command didn't end by itself with status 0. */
export type CommandResult = JobResult & { crash?: string };

/**
 * A hook's job. Its project's files are also links in the workspace, so that relative paths find them. Such links lead
 * out of the workspace, so they are never journalled or scored.
 */
export async function commandOf(
  archive: Archive,
  { command: argv, files, project, env, timeoutSeconds }: CommandSpec,
  given: Pick<Job, 'stdin' | 'workspace' | 'support'>,
): Promise<Command> {
  const support = overlay(
    await loadFiles(archive, project?.files),
    await loadFiles(archive, files),
    given.support,
  );
  if (project === undefined) return { ...given, argv, support, env, timeoutSeconds };
  const linkTo = (path: string): FileEntry => ({
    mode: LINK | 0o777,
    content: Buffer.from(`${'../'.repeat(foldersAbove(path).length)}${SUPPORT_FOLDER}/${path}`),
  });
  const links = new Map(
    [...(project.isWorkingFolder ? support.keys() : [])].map((path) => [path, linkTo(path)]),
  );
  // An editable install points at the original folder, which a sandbox doesn't have.
  const root = under(SUPPORT_FOLDER, project.folder);
  const paths = { PYTHONPATH: `${root}:${root}/src`, ...env };
  return { ...given, argv, support, workspace: overlay(links, given.workspace), env: paths, timeoutSeconds };
}

/** The variables that `passEnv` names. One that sounds like a secret is kept out of all that is stored. */
export function passedVariables({ passEnv = [] }: SandboxConfig): Record<string, string> {
  return Object.fromEntries(
    passEnv.map((name) => {
      const value = /KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH|DSN|DATABASE_URL/i.test(name)
        ? readSecret(name)
        : process.env[name];
      if (value === undefined) throw new AccessError(`${name} is not set`);
      return [name, value];
    }),
  );
}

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
    env: { ...env, ...passedVariables(config), ...config.env },
    timeoutMs: timeoutSeconds * 1000,
  };
  const made = await sandbox.run(job);
  const result = config.passEnv
    ? { ...made, stdout: withoutKeys(made.stdout), stderr: redacted(made.stderr) }
    : made;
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
