import { existsSync, realpathSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { InputError } from '../../core/errors';
import { safePath } from '../../core/files/paths';
import { asText, isRecord, parseJson, type Json } from '../../core/json';
import type { Hash } from '../../core/names';
import { movedUnder, overlay, storeFiles, type FileTree } from '../../infra/sandbox/file-tree';
import { readTree } from '../../infra/sandbox/host-files';
import type { Archive } from '../../infra/store/archive';

const PER_PATH = { megabytes: 128, files: 10_000 };
const MOST_BYTES_IN_ALL = 1024 * 1024 * 1024;

/** Stores the files that a data file's cells name. A data file may come from anyone, so they must lie in `folders`. */
export class TaskFiles {
  private readonly stored = new Map<string, Hash>();
  private readonly trees = new Map<string, FileTree>();
  private bytes = 0;

  constructor(
    private readonly uploads: Archive,
    private readonly folders: string[],
    /** May refuse a file or a folder. */
    private readonly check: (path: string) => void,
  ) {}

  /** A cell is a path, a list of paths, or `{name in the workspace: path}`. */
  async store(cell: Json | undefined): Promise<Hash | undefined> {
    const text = asText(cell).trim();
    if (text === '') return undefined;
    const known = this.stored.get(text);
    if (known) return known;
    const trees: FileTree[] = [];
    for (const [name, given] of this.entriesOf(text)) {
      const tree = await this.read(given);
      // A file keeps its own name, and a folder is emptied into the workspace.
      const place =
        name === undefined ? (tree.has('') ? basename(given.replaceAll('\\', '/')) : '') : safePath(name);
      if (place === undefined) throw new InputError(`"${name ?? ''}" is not a path inside the workspace`);
      const placed = movedUnder(place, tree);
      const twice = [...placed.keys()].find((path) => trees.some((other) => other.has(path)));
      if (twice !== undefined)
        throw new InputError(`two of its files would both be ${twice} in the workspace`);
      trees.push(placed);
    }
    const manifest = await storeFiles(this.uploads, overlay(...trees));
    this.stored.set(text, manifest);
    return manifest;
  }

  private entriesOf(text: string): [name: string | undefined, path: string][] {
    const value = /^[[{]/.test(text) ? parseJson(text) : undefined;
    if (isRecord(value)) return Object.entries(value).map(([name, path]) => [name, asText(path)]);
    const paths = Array.isArray(value) ? value.map(asText) : this.find(text) ? [text] : text.split(/[\n;,|]/);
    return paths
      .map((path) => path.trim())
      .filter(Boolean)
      .map((path) => [undefined, path]);
  }

  private find(given: string): string | undefined {
    return this.folders.map((folder) => resolve(folder, given.replaceAll('\\', '/'))).find(existsSync);
  }

  private async read(given: string): Promise<FileTree> {
    const found = this.find(given);
    if (found === undefined)
      throw new InputError(`"${given}" does not exist in ${this.folders.join(' or ')}`);
    const path = realpathSync(found);
    if (!this.folders.some((folder) => path.startsWith(`${realpathSync(folder)}/`))) {
      throw new InputError(`"${given}" must lie inside ${this.folders.join(' or ')}`);
    }
    this.check(path);
    const known = this.trees.get(found);
    if (known) return known;
    const tree = await readTree(found, PER_PATH);
    for (const { content } of tree.values()) this.bytes += content.length;
    if (this.bytes > MOST_BYTES_IN_ALL)
      throw new InputError("the tasks' files come to more than the limit of 1 GB");
    this.trees.set(found, tree);
    return tree;
  }
}
