import { printable } from '../../core/text';

/** Where the library's notices go unless its caller listens for them. */
export function printNotice(notice: string): void {
  process.stderr.write(`${printable(notice)}\n`);
}
