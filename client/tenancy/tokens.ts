import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { choice, name, section } from '../../core/config/building-blocks';
import { checked } from '../../core/config/explain';
import { budgetSchema } from '../../core/config/schema';
import { InputError, messageOf } from '../../core/errors';
import { isRecord, parseJson } from '../../core/json';
import { hashBytes } from '../../infra/store/hashing';
import type { TenantBudget } from './tenant-budget';

export { isOwnConnection, SOCKET_TABLES } from '../../infra/host/peers';

export const ROLES = ['agent', 'operator', 'promoter', 'auditor', 'app'] as const;
export type Role = (typeof ROLES)[number];

const tokenSchema = section({
  name,
  tenant: name,
  roles: z.array(choice(ROLES)).min(1, 'must name a role'),
  hash: z.string().regex(/^[\da-f]{64}$/, 'must be a SHA-256 hash'),
});
const tenantSchema = section({ tenant: name, budget: budgetSchema.omit({ minutes: true }) });

export type TokenEntry = z.output<typeof tokenSchema>;

export interface Access {
  /** By hash. A token is 256 random bits, so a plain hash can't be reversed, and looking one up leaks nothing. */
  tokens: Map<string, TokenEntry>;
  budgets: Map<string, TenantBudget>;
}

export const hashOfToken = hashBytes;

/** The token itself is shown once and kept nowhere. */
export function createToken(given: { tenant: string; roles: string[]; name?: string }): {
  token: string;
  entry: TokenEntry;
} {
  const token = `ratchet_${randomBytes(32).toString('base64url')}`;
  const hash = hashOfToken(token);
  return {
    token,
    entry: checked(tokenSchema, { ...given, name: given.name ?? `token-${hash.slice(0, 8)}`, hash }),
  };
}

/** The tokens and tenants' budgets, one JSON object a line. Undefined if neither variable is set. */
export function readAccess(): Access | undefined {
  const file = process.env.RATCHET_TOKENS_FILE;
  let text = process.env.RATCHET_TOKENS;
  try {
    if (file) text = readFileSync(file, 'utf8');
  } catch (error) {
    throw new InputError(`RATCHET_TOKENS_FILE can't be read: ${messageOf(error)}`);
  }
  if (!file && !text) return undefined;
  const access: Access = { tokens: new Map(), budgets: new Map() };
  const lines = (text ?? '').split('\n').map((each) => each.trim());
  for (const [index, line] of lines.entries()) {
    if (line === '' || line.startsWith('#')) continue;
    const value = parseJson(line);
    const where = `${file ?? 'RATCHET_TOKENS'}, line ${index + 1}: `;
    if (!isRecord(value))
      throw new InputError(`${where}it must be a JSON object, as "ratchet token create" prints one`);
    const entry =
      'budget' in value ? checked(tenantSchema, value, where) : checked(tokenSchema, value, where);
    if ('budget' in entry) access.budgets.set(entry.tenant, entry.budget);
    else access.tokens.set(entry.hash, entry);
  }
  return access;
}
