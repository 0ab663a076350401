// What works the same directly and through the HTTP API.
import type { LibraryHandle } from './library/library-handle';
import type { Ratchet } from './ratchet';
import type { RunHandle } from './runs/run-handle';

export type RunApi = Pick<
  RunHandle,
  | 'id'
  | 'status'
  | 'isBeingWorkedOn'
  | 'resume'
  | 'watch'
  | 'pause'
  | 'cancel'
  | 'delete'
  | 'update'
  | 'export'
  | 'nodes'
  | 'report'
  | 'tasks'
  | 'failures'
  | 'spendTest'
>;

export type LibraryApi = Pick<
  LibraryHandle,
  | 'name'
  | 'release'
  | 'log'
  | 'cards'
  | 'diff'
  | 'verify'
  | 'approvals'
  | 'approve'
  | 'reject'
  | 'promote'
  | 'rollback'
>;

type Opener = (...args: Parameters<Ratchet['open']>) => Promise<{ run: RunApi; created: boolean }>;

export interface RatchetApi extends Pick<
  Ratchet,
  'validate' | 'evaluate' | 'compare' | 'explain' | 'bench' | 'planBench' | 'list' | 'collectGarbage'
> {
  open: Opener;
  submit: Opener;
  run(id?: string): Promise<RunApi>;
  library(name?: string): Promise<LibraryApi>;
}
