import type { ChildInput } from '../../workflows/child-input';
import { debateStep } from '../population/workflows/debate';

/** The steps that are child workflows, and not activities. They end early once `isRunning` is false. */
export function workflowSteps(parent: ChildInput, isRunning: () => boolean): Record<string, unknown> {
  return { holdDebate: debateStep(parent, isRunning) };
}
