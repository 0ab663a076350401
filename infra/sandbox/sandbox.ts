import type { Duplex, Readable, Writable } from 'node:stream';
import type { SandboxLimits } from '../../core/config/sandbox';
import type { HostInstallations } from '../../core/run/spec';
import type { FileTree } from './file-tree';
import type { Relay } from './relay';

/** Where a hook's own files are, seen from the workspace. */
export const SUPPORT_FOLDER = '../support';

/** The most that a job may leave in its workspace. */
export const MOST_WORKSPACE = { megabytes: 256, files: 20_000 };

/** What a run's sandboxes are made of. It is pinned when the run starts, and is part of every score's identity. */
export type SandboxEnvironment =
  /** With `installs`, each engine adds the project's dependencies to the image. */
  | { backend: 'docker'; image: string; installs?: true }
  | { backend: 'bubblewrap' | 'process'; host?: HostInstallations };

/** A service on the worker that the job may reach, as a port on its own loopback. */
export interface Doorway {
  variables(port: number): Record<string, string>;
  accept(connection: Duplex): void;
}

/** One command on one workspace. Nothing carries over from one job to the next but the files that it returns. */
export interface Job {
  environment: SandboxEnvironment;
  limits: SandboxLimits;
  argv: string[];
  stdin: string;
  env: Record<string, string>;
  workspace: FileTree;
  support: FileTree;
  doorway?: Doorway;
  timeoutMs: number;
  signal: AbortSignal;
}

export type Limit = 'time' | 'output' | 'memory' | 'disk' | 'processes' | 'workspace';

export interface JobResult {
  exitCode: number;
  stdout: string;
  /** Its last part only. */
  stderr: string;
  exceeded?: Limit;
  /** The workspace as the job left it. Absent if the job broke a limit or its sandbox. */
  files?: FileTree;
}

/** A command's own failure is a result. Only a sandbox that can't run it throws. */
export interface Sandbox {
  run(job: Job): Promise<JobResult>;
}

/** The shell that runs `jobScript`. */
export interface Shell {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
}

/** What a back end provides: an empty place with a shell that waits for a job. */
export interface Cell {
  shell: Shell;
  relay: Relay;
  /** Settles if the back end sees a limit broken from outside. */
  breach?: Promise<Limit>;
  /** For a shell that ended early. Throws if the world is to blame, and not the job. */
  assertAlive?(): Promise<void>;
  /** Kills and deletes all that a job left, and starts a new shell. False if that can't be made sure of. */
  wipe?(): Promise<boolean>;
  destroy(): Promise<void>;
}

export function hostOf(environment: SandboxEnvironment): HostInstallations | undefined {
  return environment.backend === 'docker' ? undefined : environment.host;
}
