/** Every constant that shapes the search. `npm run bench -- sensitivity` halves and doubles each of them. */
export const TUNING = {
  /** Edits measured at once, for each square root of the rollouts that will weigh them. */
  width: 0.6,
  /** The share of the width that may be out with the proposer at once. Those proposals can't see each other. */
  burst: 0.25,
  /** The last share of the budget, in which a new edit could no longer be measured. */
  closing: 0.1,
  /** Rollouts in one step. A quarter or a half of them share a prompt, and so a provider's prefix cache. */
  stepCalls: 8,
  /** The most pairs that check an edit on the task that it was written for, and their share of all rollouts. */
  probePairs: 4,
  probeShare: 0.25,
  /** Probes get all of that share once this many of the proposals fix their own task. */
  ampleFixes: 0.4,
  /** The most of the comparisons that follow up on tasks which some edit seems to fix. */
  following: 0.6,
  /** The share of the tasks that an edit is expected to fix, if it fixes a slice. */
  slice: 0.15,
  /** The most that the odds of a variant having an edit may lean either way. */
  lean: 1.5,
  /** How strongly the most telling tasks are preferred: the power of their weights. */
  focus: 4,
  /** How much less a task is wanted for each rollout that it has had. */
  familiarity: 0.2,
  /** The most committed edits that a variant is expected to leave out, as a share of the width. */
  ablation: 0.25,
  /** The size of a typical effect, in standard deviations of the score. */
  typicalEffect: 0.1,
  /** How many edits the starting beliefs about proposals count for, against this run's own. */
  priorWeight: 50,
  /** An edit leaves once a new one is this many times likelier to be good, by the odds. */
  leaving: 2,
  /** The same, where a good edit that leaves will be proposed again. */
  leavingIfRecurring: 0.8,
  /** Among rivals, one that fixes its own task may stay this many times as long as one that doesn't. */
  fixersTurns: 4,
  /** The odds of being good at which an edit is committed; and the same when no more evidence will come. */
  proof: 7,
  lastProof: 1.2,
  /** An agent is quiet if unexplained flips make up less than this share of the scores' variance. */
  quiet: 0.25,
  /** It is quiet too if its probes have won their own tasks this many times as often as they have lost them. */
  streak: 12,
};

export type Tuning = typeof TUNING;
