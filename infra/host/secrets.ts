import { readFileSync } from 'node:fs';
import { AccessError, messageOf } from '../../core/errors';

const handedOut = new Set<string>();
/** Shorter values are stand-ins such as "none", and blanking them would garble messages. */
const SHORTEST_SECRET = 8;

/** Read on every call. `NAME_FILE` names a file that holds it, so that a key can be replaced mid-run. */
export function readSecret(name: string): string | undefined {
  const file = process.env[`${name}_FILE`];
  let value = process.env[name];
  try {
    if (file) value = readFileSync(file, 'utf8');
  } catch (error) {
    throw new AccessError(`${name}_FILE can't be read: ${messageOf(error)}`);
  }
  value = value?.trim();
  if (!value) return undefined;
  if (/[^\x20-\x7e]/.test(value))
    throw new AccessError(`${name} holds a character that can't be sent in a header`);
  if (value.length >= SHORTEST_SECRET) handedOut.add(value);
  return value;
}

/** For a reply that will be scored. A stand-in such as "anything" or "not-needed" may be a word of the answer. */
export function withoutKeys(text: string): string {
  return redacted(text, /^[a-z _-]{1,19}$/i);
}

/** Services echo keys in their errors, and errors end up in histories and logs. */
export function redacted(text: string, spared?: RegExp): string {
  const secrets = [...handedOut].filter((secret) => !spared?.test(secret));
  return secrets.reduce((clean, secret) => clean.replaceAll(secret, '[redacted]'), text);
}
