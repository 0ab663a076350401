import { createHash } from 'node:crypto';
import { canonicalJson } from '../../core/json';
import type { Hash } from '../../core/names';

export function hashBytes(content: string | Uint8Array): Hash {
  return createHash('sha256').update(content).digest('hex');
}

export function hashValue(value: unknown): Hash {
  return hashBytes(canonicalJson(value));
}
