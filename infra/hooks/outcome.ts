/**
 * What came of calling a hook. `crash` is the hook's own failure: an exception, a non-zero exit or a missed
 * deadline. Whose fault that is depends on the hook's role. Failures of the world are thrown.
 */
export type HookOutcome = { reply: unknown } | { crash: string };

export const DEFAULT_HOOK_TIMEOUT_SECONDS = 600;
export const MOST_REPLY_BYTES = 8 * 1024 * 1024;

export function missedDeadline(seconds: number): HookOutcome {
  return { crash: `it did not finish within ${seconds} s` };
}
