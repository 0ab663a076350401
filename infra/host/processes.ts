import { execFileSync } from 'node:child_process';
import { accessSync, constants, readFileSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { attempt } from 'es-toolkit/util';

/** A process id with its start time, since ids are reused. */
export interface ProcessMark {
  pid: number;
  started: string;
}

/** Undefined if there is no such process, or only its unreaped remains. */
export function markOf(pid: number): ProcessMark | undefined {
  try {
    if (process.platform === 'win32') {
      process.kill(pid, 0);
      return { pid, started: '' };
    }
    if (process.platform !== 'linux') {
      const line = execFileSync('ps', ['-o', 'state=,lstart=', '-p', String(pid)], {
        encoding: 'utf8',
      }).trim();
      return line.startsWith('Z') ? undefined : { pid, started: line.replace(/^\S+\s+/, '') };
    }
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? undefined : { pid, started: fields[19] ?? '' };
  } catch {
    return undefined;
  }
}

export function ownMark(): ProcessMark {
  return markOf(process.pid) ?? { pid: process.pid, started: '' };
}

export function isAlive(mark: ProcessMark): boolean {
  return markOf(mark.pid)?.started === mark.started;
}

/** Sends a signal to a process that may have gone already. A negative id names a process group. */
export function signalQuietly(pid: number, signal: NodeJS.Signals): void {
  attempt(() => process.kill(pid, signal));
}

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function findOnPath(program: string): string | undefined {
  const file = process.platform === 'win32' ? `${program}.exe` : program;
  return (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => folder !== '')
    .map((folder) => join(folder, file))
    .find(isExecutable);
}
