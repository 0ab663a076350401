import type { FileTree } from './file-tree';

/** Where a hook's own files are, seen from the workspace. */
export const SUPPORT_FOLDER = '../support';

/** One command on one workspace. Nothing carries over from one job to the next but the files it returns. */
export interface Job {
  argv: string[];
  stdin: string;
  workspace: FileTree;
  support: FileTree;
  timeoutMs: number;
  signal: AbortSignal;
}

export interface JobResult {
  exitCode: number;
  stdout: string;
  /** Its last part only. */
  stderr: string;
  /** The limit that ended the job. */
  exceeded?: 'time' | 'output';
}

/** A command's own failure is a result. Only a sandbox that can't run it throws. */
export interface Sandbox {
  run(job: Job): Promise<JobResult>;
}
