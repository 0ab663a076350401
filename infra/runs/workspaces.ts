import { posix } from 'node:path';
import type { Contents } from '../../core/artifacts/artifact';
import { required } from '../../core/errors';
import { globMatcher, isWithin, under } from '../../core/files/paths';
import { TEST_FILES } from '../../core/files/test-files';
import type { Hash } from '../../core/names';
import type { HookSpec, RunSpec } from '../../core/run/spec';
import type { StoredTask } from '../../core/tasks/task';
import {
  confined,
  fileOf,
  FOLDER,
  loadFiles,
  movedUnder,
  overlay,
  typeOf,
  type FileTree,
} from '../sandbox/file-tree';
import { unpackFolder } from '../sandbox/host-files';
import type { Archive } from '../store/archive';

interface RunContext {
  archive: Archive;
  spec: Pick<RunSpec, 'artifacts'>;
}

interface Attempt {
  task: StoredTask;
  contents: Contents;
}

export async function mountedArtifacts({ archive, spec }: RunContext, contents: Contents): Promise<FileTree> {
  const trees: FileTree[] = [];
  for (const [id, { strategy, mount }] of Object.entries(spec.artifacts)) {
    const content = required(contents[id], id);
    trees.push(
      strategy === 'file-tree'
        ? movedUnder(mount, await unpackFolder(archive, content))
        : new Map([[mount, fileOf(content)]]),
    );
  }
  return overlay(...trees);
}

/** An agent that reads its prompts from beside its script must find the candidate's there too. */
export async function copiesOfCandidate(
  context: RunContext,
  hook: HookSpec,
  { contents }: Attempt,
): Promise<FileTree> {
  const copies = hook.kind === 'command' ? [...(hook.project?.copies ?? []), ...(hook.copies ?? [])] : [];
  const mounted = copies.length > 0 ? [...(await mountedArtifacts(context, contents))] : [];
  return new Map(
    copies.flatMap(({ from, to }) =>
      mounted
        .filter(([path]) => isWithin(path, from))
        .map(([path, file]) => [under(to, posix.relative(`/${from}`, `/${path}`)), file] as const),
    ),
  );
}

/** A journalled workspace, or before the first turn the candidate's files and then the task's. */
export async function workspaceAt(
  context: RunContext,
  { task, contents }: Attempt,
  journalled?: Hash,
): Promise<FileTree> {
  if (journalled !== undefined) return loadFiles(context.archive, journalled);
  return overlay(await mountedArtifacts(context, contents), await loadFiles(context.archive, task.files));
}

/** The agent's workspace with the tests that it was given, since tests of its own would raise its share of passes. */
export async function withGivenTests(
  context: RunContext,
  attempt: Attempt,
  journalled: Hash | undefined,
): Promise<FileTree> {
  const isTest = globMatcher(TEST_FILES);
  const given = await workspaceAt(context, attempt);
  const left = await workspaceAt(context, attempt, journalled);
  const work = new Map([...left].filter(([path]) => !isTest(path)));
  return confined(overlay(work, new Map([...given].filter(([path]) => isTest(path)))));
}

/** Names a frozen file that was changed, removed or added. */
export function tampering({ spec }: RunContext, before: FileTree, after: FileTree): string | undefined {
  for (const { mount, frozenFiles } of Object.values(spec.artifacts)) {
    const isFrozen = globMatcher(frozenFiles ?? []);
    const prefix = mount === '' ? '' : `${mount}/`;
    for (const [path, entry] of new Map([...before, ...after])) {
      if (typeOf(entry) === FOLDER && !before.has(path)) continue;
      if (
        !path.startsWith(prefix) ||
        !isFrozen(path.slice(prefix.length)) ||
        /(^|\/)(__pycache__|\.pytest_cache)\//.test(path)
      )
        continue;
      const old = before.get(path);
      const now = after.get(path);
      if (!old || !now || typeOf(old) !== typeOf(now) || !old.content.equals(now.content))
        return `it changed ${path}, which is frozen`;
    }
  }
  return undefined;
}
