import { InputError } from '../../core/errors';
import { parseReply } from '../../core/json';
import { clipped } from '../../core/text';
import { MOST_WORKSPACE, type Job, type JobResult, type Limit } from '../sandbox/sandbox';
import { MOST_REPLY_BYTES } from './outcome';

function megabytes(bytes: number): string {
  return `${Math.round(bytes / 1024 / 1024)} MB`;
}

/** Undefined if the command ended by itself with status 0. */
export function crashOf(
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
