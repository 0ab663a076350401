/** Text with case, Unicode form and runs of white space evened out. */
export function folded(text: string): string {
  return text.normalize('NFC').toLowerCase().replace(/\s+/g, ' ').trim();
}

/** At most about `limit` characters. Both ends are kept, since a trace's verdict is usually at its end. */
export function clipped(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const half = Math.max(0, Math.floor(limit / 2) - 16);
  return `${text.slice(0, half)} […${text.length - 2 * half} characters cut…] ${text.slice(text.length - half)}`;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}

/** Control characters in users' text could rewrite the screen, so they are shown as escapes. JSON stays valid. */
export function printable(text: string): string {
  return text.replace(/\r(?=\n)/g, '').replace(/(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, escaped);
}

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}
