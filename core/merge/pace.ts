// How eagerly a run wants its pools tried.

export interface PoolPace {
  /** Try part-filled pools too. */
  flush: boolean;
  /** How many untried cards on probation make a bulk trial. */
  bulkAt: number;
  /** Cards are coming so fast that a full pool had better wait for more. */
  gathering: boolean;
}

export interface Pace extends PoolPace {
  paused: boolean;
  /** The run has asked for audits, and its oracle can still pay for them. */
  auditsCommits: boolean;
}

/** The first is more than a trial takes, so that the newest cards have had time to find a second task. */
export const BULK_AT = { searching: 36, late: 12, ending: 1 };

export const FIRST_PACE: Pace = {
  flush: false,
  bulkAt: BULK_AT.searching,
  gathering: false,
  paused: false,
  auditsCommits: false,
};
