import { pino, type Logger } from 'pino';
import { redacted } from '../host/secrets';

export type { Logger };

/** JSON lines on stderr, for the long-running processes. */
export function jsonLogger(): Logger {
  const level = process.env.RATCHET_LOG === 'debug' ? 'debug' : 'info';
  return pino(
    { level, formatters: { level: (label) => ({ level: label }) } },
    { write: (line) => void process.stderr.write(redacted(line)) },
  );
}
