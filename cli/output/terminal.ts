import { Console } from 'node:console';
import { Writable } from 'node:stream';
import { create as createRedraw } from 'log-update';
import { getBorderCharacters, table as layOut } from 'table';
import { printable } from '../../core/text';

const redraw = createRedraw(process.stderr, { showCursor: true });

/** Progress and errors go to stderr. */
export function say(text: string): void {
  redraw.clear();
  process.stderr.write(`${printable(text)}\n`);
}

/** Lines that the next output replaces. Only for a terminal. */
export function sayForNow(...lines: string[]): void {
  const width = Math.max(20, (process.stderr.columns || 100) - 1);
  if (lines.length === 0) redraw.clear();
  else redraw(lines.map((line) => printable(line).slice(0, width)).join('\n'));
}

const writeAnswer = process.stdout.write.bind(process.stdout);

export function print(text: string): void {
  writeAnswer(`${printable(text)}\n`);
}

/** Users' modules run in this process. What they log goes to stderr, as text, so that stdout holds only the answer. */
export function reserveStdout(): void {
  const log = new Writable({
    write(chunk: Buffer, _, done) {
      say(chunk.toString().replace(/\n$/, ''));
      done();
    },
  });
  globalThis.console = new Console(log);
  process.stdout.write = log.write.bind(log);
}

export async function flush(): Promise<void> {
  await new Promise((flushed) => writeAnswer('', flushed));
  await new Promise((flushed) => process.stderr.write('', flushed));
}

/** A command's answer: as JSON if that was asked for, and otherwise in words. */
export function answer(json: boolean | undefined, value: unknown, inWords: () => string): void {
  print(json ? JSON.stringify(value, null, 2) : inWords());
}

export function table(rows: readonly (readonly string[])[]): string {
  // The library takes only full rows, with no tabs, and at least one.
  const widest = rows.reduce((most, row) => (row.length > most.length ? row : most), []);
  const cells = rows.map((row) => widest.map((_, at) => printable(row[at] ?? '').replaceAll('\t', ' ')));
  const columnDefault = { paddingLeft: 0, paddingRight: 2 };
  const plain = { border: getBorderCharacters('void'), columnDefault, drawHorizontalLine: () => false };
  return rows.length === 0
    ? ''
    : layOut(cells, plain)
        .replace(/(?<! ) +$/gm, '')
        .trimEnd();
}
