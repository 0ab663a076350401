import { z } from 'zod';
import type { ArtifactRules, Refusal } from '../artifacts/rules';
import { own } from '../collections';
import { contentOf, folderIn, MOST_EDITABLE_CHARS, MOST_FILES, textOf, type Folder } from '../files/folder';
import { foldersAbove, globMatcher, safePath } from '../files/paths';
import { skillDamage } from '../files/skill';
import { describeLayers, isInLayers, workspaceDamage } from '../files/workspace';
import { findJson } from '../json';
import { applyToText, lineEndingOf, partsOfKey, readPassage } from './passages';
import type { Change, Strategy } from './strategy';

const MOST_FILES_IN_PROPOSAL = 8;
/** Exported into a repository or an installed package, these would run outside any sandbox. */
const isReserved = globMatcher(['.git', '.hg', 'node_modules', '.venv', '.env*', '__proto__']);

const WORKSPACE_FORMAT =
  'Keep prompts/system.md. A skill is skills/NAME/SKILL.md, with a lower-case name and a description as YAML front matter. Each line of memory/*.jsonl is one JSON object.';

const editSchema = z.union([
  z.object({ path: z.string(), delete: z.literal(true) }),
  z.object({ path: z.string(), content: z.string() }),
  z.object({ path: z.string(), old: z.string().min(1), new: z.string() }),
]);
const editsSchema = z.union([
  z.object({ edits: z.array(editSchema) }).transform(({ edits }) => edits),
  z.array(editSchema),
  editSchema.transform((edit) => [edit]),
]);

function malformed(reason: string): Refusal {
  return { refused: 'malformed', reason };
}

function editsOf(proposal: string): z.output<typeof editsSchema> | Refusal {
  const start = proposal.indexOf('<EDITS>');
  const end = proposal.lastIndexOf('</EDITS>');
  if (start > end) return { refused: 'truncated', reason: 'the <EDITS> block never ends' };
  const json = findJson(start === -1 ? proposal : proposal.slice(start + '<EDITS>'.length, end));
  return (
    editsSchema.safeParse(json).data ??
    malformed('it has no <EDITS> block of {path, old, new}, {path, content} or {path, delete: true}')
  );
}

/** The new passages, if the proposal quotes all that it replaces and retypes no file. */
export function patchesIn(proposal: string): string[] | undefined {
  const edits = editsOf(proposal);
  if ('refused' in edits || edits.some((edit) => 'content' in edit)) return undefined;
  return edits.flatMap((edit) => ('new' in edit ? [edit.new] : []));
}

/** In a workspace, a path that can't be placed in an evolvable layer is locked, however it is spelt. */
function locked(given: string, { layers }: ArtifactRules): Refusal | undefined {
  if (layers === undefined || isInLayers(safePath(given) ?? '', layers)) return undefined;
  return {
    refused: 'frozen',
    reason: `${given} is locked: the manifest lets ${describeLayers(layers)} evolve`,
  };
}

function changeOf(edit: z.output<typeof editSchema>, folder: Folder, rules: ArtifactRules): Change | Refusal {
  const path = safePath(edit.path);
  if (path === undefined || isReserved(path))
    return malformed(`${JSON.stringify(edit.path)} is not a path that an edit may use`);
  const file = own(folder, path);
  if (
    globMatcher([...(rules.frozenFiles ?? []), ...(rules.exclude ?? [])])(path) ||
    (file && textOf(file) === null)
  ) {
    return { refused: 'frozen', reason: `${path} may not be changed` };
  }
  const text = textOf(file) ?? '';
  // A model writes \n whatever the file has.
  const asInFile = (passage: string): string => passage.replace(/\r?\n/g, lineEndingOf(text));
  const around =
    'old' in edit ? text.split(text.includes(edit.old) ? edit.old : asInFile(edit.old)) : undefined;
  if (around && around.length !== 2)
    return malformed(`${path} has its "old" text ${around.length - 1} times, and not once`);
  const after =
    'content' in edit ? edit.content : 'new' in edit ? (around ?? []).join(asInFile(edit.new)) : null;
  if (after !== null && after.length > MOST_EDITABLE_CHARS) {
    return { refused: 'oversized', reason: `${path} would have more than ${MOST_EDITABLE_CHARS} characters` };
  }
  if (after?.includes('\0')) return malformed(`${path} would not be text`);
  return { key: path, after };
}

/** Two files that one file system or another can't hold side by side. */
function clash(folder: Folder): string | undefined {
  const paths = Object.keys(folder).map((path) => path.normalize('NFC').toLowerCase());
  const folders = new Set(paths.flatMap(foldersAbove));
  return paths.find((path, index) => folders.has(path) || paths.indexOf(path) !== index);
}

/** A folder. Each file is a key, and a proposal replaces or deletes whole files. One bad edit refuses them all. */
export const fileTree: Strategy = {
  instructions: ({ frozenFiles = [], layers }) =>
    [
      'It is a folder of files. Write your edits as',
      '<EDITS>{"edits": [{"path": "a.md", "old": "the exact passage", "new": "what replaces it"}, {"path": "new.md", "content": "a whole file"}, {"path": "old.md", "delete": true}]}</EDITS>',
      `Change at most ${MOST_FILES_IN_PROPOSAL} files, and none that you were not shown.`,
      ...(frozenFiles.length > 0 ? [`These are frozen: ${frozenFiles.join(', ')}.`] : []),
      ...(layers
        ? [`It is an agent's workspace. You may change only ${describeLayers(layers)}.`, WORKSPACE_FORMAT]
        : []),
    ].join('\n'),

  parse(proposal, content, rules) {
    const edits = editsOf(proposal);
    if ('refused' in edits) return edits;
    if (edits.length > MOST_FILES_IN_PROPOSAL)
      return { refused: 'oversized', reason: `it changes more than ${MOST_FILES_IN_PROPOSAL} files` };

    const folder: Folder = folderIn(content);
    const changes: Change[] = [];
    for (const edit of edits) {
      const change = locked(edit.path, rules) ?? changeOf(edit, folder, rules);
      if ('refused' in change) return change;
      if (changes.some(({ key }) => key === change.key)) return malformed(`it edits ${change.key} twice`);
      changes.push(change);
    }
    return changes;
  },

  read(content, key) {
    const text = textOf(own(folderIn(content), partsOfKey(key).scope));
    return text === null ? null : readPassage(text, key);
  },

  apply(content, changes) {
    const files = new Map(Object.entries(folderIn(content)));
    for (const change of changes) {
      const { scope: path, passage } = partsOfKey(change.key);
      const old = textOf(files.get(path));
      if (passage !== undefined && old === null) continue;
      const text = passage === undefined ? change.after : applyToText(old ?? '', change);
      if (text === null) files.delete(path);
      else
        files.set(path, {
          text,
          mode: files.get(path)?.mode ?? (/^#!/.test(text) || path.endsWith('.sh') ? 0o755 : 0o644),
        });
    }
    return contentOf(Object.fromEntries(files));
  },

  vet(beforeText, afterText, rules) {
    const [before, after] = [folderIn(beforeText), folderIn(afterText)];
    // A fused or rebased diff comes here without being parsed again.
    const trespass = Object.keys({ ...before, ...after })
      .filter((path) => textOf(own(before, path)) !== textOf(own(after, path)))
      .map((path) => locked(path, rules))
      .find(Boolean);
    if (trespass) return trespass;
    if (Object.keys(after).length > MOST_FILES)
      return { refused: 'oversized', reason: `it would have more than ${MOST_FILES} files` };
    const path = clash(before) === undefined ? clash(after) : undefined;
    const damage =
      path === undefined
        ? (skillDamage(before, after) ?? (rules.layers && workspaceDamage(before, after)))
        : `${path} would clash with another file or folder`;
    return damage === undefined ? undefined : malformed(damage);
  },
};
