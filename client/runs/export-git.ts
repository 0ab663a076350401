import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { sameContent, type Head } from '../../core/artifacts/artifact';
import { own, pick } from '../../core/collections';
import { InputError, OperationError, required } from '../../core/errors';
import type { RunSpec } from '../../core/run/spec';
import { findOnPath } from '../../infra/host/processes';
import type { Ledger } from '../../infra/ledger/ledger';
import { describeEntry } from '../../methods/registry';
import { filesOf } from '../library/artifact-files';

function data(content: Buffer | string): Buffer {
  const bytes = Buffer.from(content);
  return Buffer.concat([Buffer.from(`data ${bytes.length}\n`), bytes, Buffer.from('\n')]);
}

/** A commit for each move of `dev`. Branches `dev` and `stable` are the library's, and `main` is `checkedOut`. */
export async function exportGitHistory(
  ledger: Ledger,
  spec: Pick<RunSpec, 'artifacts'>,
  checkedOut: Head,
  folder: string,
): Promise<void> {
  if (findOnPath('git') === undefined) throw new OperationError('--git needs git, which is not on PATH');
  if (existsSync(folder) && readdirSync(folder).length > 0)
    throw new InputError(`--git needs a new or empty folder, and ${folder} is not`);

  const ids = Object.keys(spec.artifacts);
  const stream: Buffer[] = [];
  const heads: Head[] = [];
  const commit = async (branch: string, head: Head, message: string, at: string): Promise<void> => {
    heads.push(head);
    const header = `commit refs/heads/${branch}\nmark :${heads.length}\ncommitter Ratchet <> ${Math.floor(Date.parse(at) / 1000)} +0000\n`;
    const parent = heads.length > 1 ? `from :${heads.length - 1}\n` : '';
    stream.push(Buffer.from(header), data(message), Buffer.from(`${parent}deleteall\n`));
    for (const [id, { blob }] of Object.entries(head)) {
      const files = await filesOf(ledger.archive, required(own(spec.artifacts, id), id), blob);
      for (const [path, { content, mode }] of files) {
        const change = `M ${mode & 0o100 ? '100755' : '100644'} inline ${JSON.stringify(path)}\n`;
        stream.push(Buffer.from(change), data(content));
      }
    }
  };

  let stable: Head = {};
  for await (const { record, state } of ledger.history()) {
    const head = pick(state.dev, ids);
    if (!sameContent(head, heads.at(-1) ?? {}))
      await commit('dev', head, describeEntry(record.entry), record.at);
    stable = pick(state.stable, ids);
  }
  for (const [branch, head] of Object.entries({ stable, main: checkedOut })) {
    const mark = heads.findLastIndex((each) => sameContent(each, head)) + 1;
    if (mark > 0) stream.push(Buffer.from(`reset refs/heads/${branch}\nfrom :${mark}\n\n`));
    else await commit(branch, head, `The library's ${branch}`, new Date().toISOString());
  }

  mkdirSync(folder, { recursive: true });
  // The files must be the bytes that were scored, whatever the user's own git settings do to line endings.
  const git = (args: string[], input?: Buffer): unknown =>
    execFileSync('git', ['-c', 'core.autocrlf=false', '-C', folder, ...args], { input, stdio: 'pipe' });
  git(['init', '--quiet', '--initial-branch=main']);
  git(['fast-import', '--quiet'], Buffer.concat(stream));
  git(['reset', '--quiet', '--hard']);
}
