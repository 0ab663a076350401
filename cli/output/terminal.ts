import { Console } from 'node:console';
import { Writable } from 'node:stream';
import { printable } from '../../core/text';

/** How many lines above the cursor's the next output replaces too. */
let passingLines = 0;

function clearPassing(): string {
  const up = passingLines > 0 ? `\x1b[${passingLines}A` : '';
  passingLines = 0;
  return `\r${up}\x1b[J`;
}

/** Progress and errors go to stderr. */
export function say(text: string): void {
  process.stderr.write(`${process.stderr.isTTY ? clearPassing() : ''}${printable(text)}\n`);
}

/** Lines that the next output replaces. Only for a terminal. */
export function sayForNow(...lines: string[]): void {
  const width = Math.max(20, (process.stderr.columns || 100) - 1);
  process.stderr.write(clearPassing() + lines.map((line) => printable(line).slice(0, width)).join('\n'));
  passingLines = Math.max(0, lines.length - 1);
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

export function table(given: readonly (readonly string[])[]): string {
  // Escaped first, since that changes their widths.
  const rows = given.map((row) => row.map(printable));
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}
