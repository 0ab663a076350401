import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { movedUnder, type FileTree } from './file-tree';
import { readTree } from './host-files';

const NAME = 'ratchet_hooks';
let files: Promise<FileTree> | undefined;

/** The Python side of the hook protocol, which every sandbox can import without installing it. */
export function pythonPackage(): Promise<FileTree> {
  // A build is one folder deeper than the source.
  const folder = [join(__dirname, '../../python', NAME), join(__dirname, '../../../python', NAME)].find(
    existsSync,
  );
  return (files ??= readTree(folder ?? NAME, { megabytes: 1, files: 20 }).then((tree) =>
    movedUnder(NAME, tree),
  ));
}
