/** Control characters in users' text could rewrite the screen, so they are shown as escapes. */
export function plain(text: string): string {
  return text.replace(/\r(?=\n)/g, '').replace(/(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, escaped);
}

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

export function oneLine(text: string, width: number): string {
  const line = plain(text).replace(/\s+/g, ' ').trim();
  return line.length <= width ? line : `${line.slice(0, width - 1)}…`;
}

/** How many lines above the cursor's the next output replaces too. */
let passingLines = 0;

function clearPassing(): string {
  const up = passingLines > 0 ? `\x1b[${passingLines}A` : '';
  passingLines = 0;
  return `\r${up}\x1b[J`;
}

/** Progress and errors go to stderr. */
export function say(text: string): void {
  process.stderr.write(`${process.stderr.isTTY ? clearPassing() : ''}${plain(text)}\n`);
}

/** Lines that the next output replaces. Only for a terminal. */
export function sayForNow(...lines: string[]): void {
  const width = Math.max(20, (process.stderr.columns || 100) - 1);
  process.stderr.write(clearPassing() + lines.map((line) => plain(line).slice(0, width)).join('\n'));
  passingLines = Math.max(0, lines.length - 1);
}

export function print(text: string): void {
  process.stdout.write(`${plain(text)}\n`);
}

/** A command's answer: as JSON if that was asked for, and otherwise in words. */
export function answer(json: boolean | undefined, value: unknown, inWords: () => string): void {
  print(json ? JSON.stringify(value, null, 2) : inWords());
}

export function table(rows: readonly (readonly string[])[]): string {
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
