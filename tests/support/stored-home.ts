// Homes as earlier releases left them, each with what those releases printed for it.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { brotliCompressSync, brotliDecompressSync } from 'node:zlib';
import { filesUnder, Project, writeFiles } from './project';
import { rowsOf } from './world';

const FOLDER = join(__dirname, '..', 'compatibility', 'homes');

/** It is in the tasks, outputs, artifacts and reasons of the stored runs, and must only ever show as text. */
export const MARKUP = '</script><img src=x onerror="window.pwned=1"><b>&amp;</b>\u001b[31m';

export function storedHomes() {
  return readdirSync(FOLDER).map((name) => name.replace('.json.br', ''));
}

/** One compact file, without the name of the folder that it was made in. */
function packedDatabase({ folder, home }) {
  const file = join(home, 'temporal/temporal.db');
  const pack = 'import sqlite3, sys; sqlite3.connect(sys.argv[1]).execute("vacuum").connection.close()';
  execFileSync('python3', ['-c', pack, file]);
  return readFileSync(file, 'latin1').replaceAll(folder, '_'.repeat(folder.length));
}

/** The home's files by their paths in the project, as Latin-1. */
export function packedHome(project) {
  const files = filesUnder(project.home)
    .map((path) => [relative(project.folder, path), readFileSync(path).toString('latin1')])
    .filter(([path]) => /^\.ratchet\/(store\/default\/|temporal\/initialised$)/.test(path))
    .concat([['.ratchet/temporal/temporal.db', packedDatabase(project)]]);
  return Object.fromEntries(files);
}

export function unpack(project, files) {
  for (const [path, content] of Object.entries(files))
    writeFiles(project.folder, { [path]: Buffer.from(content, 'latin1') });
}

export function storeHome(label, project, printed) {
  const content = JSON.stringify({ files: packedHome(project), printed });
  writeFileSync(join(FOLDER, `${label}.json.br`), brotliCompressSync(content));
}

export function openHome(label, env) {
  const { files, printed } = JSON.parse(brotliDecompressSync(readFileSync(join(FOLDER, `${label}.json.br`))));
  const project = new Project({}, env);
  unpack(project, files);
  return { project, printed };
}

/** The config of the run that a stored home leaves waiting for an approval. */
export const WAITING_RUN = {
  name: 'waiting',
  data: { rows: rowsOf(40, { slices: 1 }) },
  artifacts: { rules: { strategy: 'append-rules', blastRadius: 0.6, approval: true } },
  agent: { model: 'openai/mock' },
  concurrency: 2,
  budget: { calls: 300 },
};
