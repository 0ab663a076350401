// The manual's links lead somewhere, the commands in its code blocks exist, and its table cells are short.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { buildProgram } from '../cli/program';

const ROOT = join(__dirname, '..');
const CODE_BLOCK = /^ *```[^]*?^ *```/gm;
/** About two short sentences. */
const MOST_CHARS_IN_CELL = 160;
const manual = readdirSync(join(ROOT, 'docs')).filter((name) => name.endsWith('.md'));
const pages = ['README.md', 'CONTRIBUTING.md', ...manual.map((name) => `docs/${name}`)];

const read = (page) => readFileSync(resolve(ROOT, page), 'utf8');
const proseOf = (page) => read(page).replace(CODE_BLOCK, '');
const captures = (text, pattern) => [...text.matchAll(pattern)].map(([, captured]) => captured);

/** As GitHub makes them. */
function anchorsOf(page) {
  return captures(proseOf(page), /^#+ (.+)$/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  );
}

function resolves(page, link) {
  const [path, anchor] = link.split('#');
  const target = path ? resolve(ROOT, dirname(page), path) : page;
  return existsSync(resolve(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor));
}

/** The arguments of each `ratchet` or `npm start --`, up to a comment or the shell's next operator. */
function commandsIn(page) {
  const code = (read(page).match(CODE_BLOCK) ?? []).join('\n').replaceAll('\\\n', ' ');
  return captures(code, /(?:^|&&|\bnpx) *(?:\w+=(?:"[^"]*"|\S*) +)*(?:ratchet|npm start --) ([^#&|;>\n]+)/gm);
}

function exists(line) {
  const words = line.trim().split(/\s+/);
  let command = buildProgram();
  while (command?.commands.length > 0) {
    const name = words.shift();
    command = command.commands.find((each) => each.name() === name);
  }
  const flags = words.filter((word) => word.startsWith('--')).map((word) => word.split('=')[0]);
  const known = ['--help', ...(command?.options ?? []).map(({ long }) => long)];
  return command !== undefined && flags.every((flag) => known.includes(flag));
}

/** Each table cell as a reader sees it, with no link targets or marks. */
function cellsIn(page) {
  return captures(proseOf(page), /^ *\|(.*)\| *$/gm)
    .filter((row) => !/^[-:| ]+$/.test(row))
    .flatMap((row) => row.split(/(?<!\\)\|/))
    .map((cell) =>
      cell
        .replace(/\[([^\]]*)\]\([^)]*\)/g, '$1')
        .replace(/`|\*\*/g, '')
        .trim(),
    );
}

test('every relative link and anchor resolves', () => {
  const links = pages.flatMap((page) =>
    captures(proseOf(page), /\]\((?!\w+:)([^)\s]+)\)/g).map((link) => [page, link]),
  );
  expect(links.filter(([page, link]) => !resolves(page, link))).toEqual([]);
  expect(links.length).toBeGreaterThan(pages.length);
});

test('every subcommand and flag in a code block exists', () => {
  const commands = pages.flatMap((page) => commandsIn(page).map((line) => [page, line]));
  expect(commands.filter(([, line]) => !exists(line))).toEqual([]);
  expect(commands.length).toBeGreaterThan(pages.length);
});

test('no table cell holds a paragraph', () => {
  const cells = pages
    .filter((page) => page !== 'CONTRIBUTING.md')
    .flatMap((page) => cellsIn(page).map((cell) => [page, cell]));
  expect(cells.filter(([, cell]) => cell.length > MOST_CHARS_IN_CELL)).toEqual([]);
  expect(cells.length).toBeGreaterThan(pages.length);
});
