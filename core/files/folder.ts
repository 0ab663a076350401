// How a `file-tree` artifact is held as one text.
import { mapValues } from '../collections';
import { canonicalJson } from '../json';
import type { Hash } from '../names';

/** A binary or very large file is a blob: it is kept, mounted and exported, but never shown or edited. */
export type FolderFile = { mode: number } & ({ text: string } | { blob: Hash });

export type Folder = Record<string, FolderFile>;

export const MOST_FILES = 1000;
export const MOST_EDITABLE_CHARS = 100_000;

export function folderIn(content: string): Folder {
  return JSON.parse(content) as Folder;
}

export function contentOf(folder: Folder): string {
  return canonicalJson(folder);
}

export function textOf(file: FolderFile | undefined): string | null {
  return file && 'text' in file ? file.text : null;
}

/** For programs: JSON from each path to its text, or to null for a blob. */
export function renderFolder(content: string): string {
  return JSON.stringify(mapValues(folderIn(content), textOf), null, 2);
}

/** For models. Every path is listed, and files are shown whole while there is room, the shortest first. */
export function displayFolder(content: string, room = Infinity): string {
  const files = Object.entries(mapValues(folderIn(content), textOf));
  const cost = ([path, text]: [string, string | null]): number =>
    /^skill\.md$/i.test(path) ? 0 : (text?.length ?? 0);
  let left = room;
  const shown = new Set(
    [...files].sort((a, b) => cost(a) - cost(b)).filter((file) => (left -= cost(file)) >= 0),
  );
  return files
    .map((file) => {
      const [name, text] = file;
      const path = JSON.stringify(name);
      return text !== null && shown.has(file)
        ? `<file path=${path}>\n${text}\n</file>`
        : `<file path=${path} not-shown />`;
    })
    .join('\n');
}
