import type { RunScope } from '../activities/runs/run-context';
import type { MethodName } from '../core/method/extensions';
import type { RunSettings } from '../core/run/spec';
import type { SplitSizes } from '../core/tasks/task';
import type { LeaseState } from './leasing/lease';

/** What every child of `evolution` starts with. */
export interface ChildInput {
  scope: RunScope;
  method: MethodName;
  settings: RunSettings;
  sizes: SplitSizes;
  rolloutQueue: string;
  lease: LeaseState;
}
