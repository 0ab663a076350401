import type { Settlement } from '../merge/card';
import type { MergeEvent, Ticket } from '../merge/messages';
import type { MethodEvents } from '../method/extensions';
import type { TestResult } from '../statistics/confirmation';
import type { Effect } from '../statistics/effect';
import type { Tally } from '../statistics/tally';
import type { Decision } from '../trial/acceptance';
import type { StartPoint } from './spec';

export type StopReason = 'budget' | 'target' | 'patience' | 'cancelled' | 'error';

export type RunEventBody =
  | { type: 'started'; from: Record<string, StartPoint>; versions: Record<string, number> }
  | ({ type: 'card' } & Settlement)
  /** A later measurement of a card that was committed. */
  | { type: 'measured'; card: string; effect: Effect }
  | {
      type: 'trial';
      trial: string;
      purpose: Ticket['purpose'];
      cards: number;
      decision: Decision;
      tally: Tally;
    }
  | { type: 'commit'; versions: Record<string, number>; cards: number; tally: Tally; isTidying?: boolean }
  | { type: 'awaiting-approval'; diff: string; artifacts: string[] }
  | Extract<MergeEvent, { type: 'audited' | 'lease-held' | 'queued' }>
  | MethodEvents[keyof MethodEvents]
  | { type: 'lanes-retired'; lanes: number }
  | { type: 'paused'; reason: string }
  | { type: 'resumed' }
  | { type: 'stopping'; reason: StopReason }
  | { type: 'testing'; look: number; tasks: number }
  | { type: 'tested'; test: TestResult; promoted: boolean };

/** `calls` is how many the run had made by then. */
export type RunEvent = RunEventBody & { calls: number };
