import { pino, type Logger } from 'pino';
import { printable } from '../../core/text';
import { redacted } from '../host/secrets';
import { isDebugging } from '../host/settings';

export type { Logger };

/** JSON lines on stderr, for the long-running processes. */
export function jsonLogger(): Logger {
  const level = isDebugging() ? 'debug' : 'info';
  return pino(
    { level, formatters: { level: (label) => ({ level: label }) } },
    { write: (line) => void process.stderr.write(printable(redacted(line))) },
  );
}
