// Pausing, resuming and ending a run.
import type { StopReason } from './events';
import { CANNOT_WORK } from './preflight';
import { note, type RunState } from './state';

export function pause(state: RunState, reason: string): void {
  if (state.pauseReason !== undefined) return;
  state.pauseReason = reason;
  note(state, { type: 'paused', reason });
}

export function resume(state: RunState): void {
  if (state.pauseReason === undefined) return;
  delete state.pauseReason;
  delete state.rested;
  delete state.awaitsApproval;
  state.resumes++;
  note(state, { type: 'resumed' });
}

export function stop(state: RunState, reason: StopReason): void {
  if (isAborted(state) || (state.stopReason !== undefined && reason !== 'cancelled' && reason !== 'error'))
    return;
  state.stopReason = reason;
  note(state, { type: 'stopping', reason });
}

export function fail(state: RunState, error: string): void {
  if (!isAborted(state)) state.error = (state.phase === 'checking' ? CANNOT_WORK : '') + error;
  stop(state, 'error');
}

/** Cancelled or failed: nothing more is paid for. */
export function isAborted({ stopReason }: RunState): boolean {
  return stopReason === 'cancelled' || stopReason === 'error';
}
