import { InputError } from '../../core/errors';
import { parseJson } from '../../core/json';
import { clipped } from '../../core/text';
import type { JobResult } from '../sandbox/sandbox';
import { missedDeadline, MOST_REPLY_BYTES, type HookOutcome } from './outcome';

/** Undefined if the command ended by itself with status 0. */
export function crashOf(result: JobResult, seconds: number): HookOutcome | undefined {
  if (result.exceeded === 'time') return missedDeadline(seconds);
  if (result.exceeded === 'output')
    return { crash: `it wrote more than ${MOST_REPLY_BYTES} bytes of output` };
  if (result.exitCode === 0) return undefined;
  return {
    crash: `it exited with status ${result.exitCode}: ${clipped(result.stderr.trim() || result.stdout.trim(), 4000)}`,
  };
}

/** All of stdout, or its last line, since libraries print as they please. */
export function replyIn(stdout: string, who: string): unknown {
  const text = stdout.trim();
  const reply = parseJson(text) ?? parseJson(text.slice(text.lastIndexOf('\n') + 1));
  if (reply !== undefined) return reply;
  throw new InputError(
    `${who} printed something other than JSON: ${JSON.stringify(clipped(text, 120))}. A plain program needs "io: text".`,
  );
}
