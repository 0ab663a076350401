import { calcPrice } from '@pydantic/genai-prices';
import type { Cost } from '../../core/budget/usage';
import type { ModelSpec } from '../../core/run/spec';

export interface TokenCounts {
  /** All input, the cached part included. */
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

export type Priced = Pick<ModelSpec, 'provider' | 'id' | 'price'>;

/** The config's own price, or else the list price that ships with genai-prices. Undefined if there is neither. */
export function dollarsFor({ provider, id, price }: Priced, tokens: TokenCounts): number | undefined {
  if (price) return (tokens.input * price.input + tokens.output * price.output) / 1e6;
  const usage = {
    input_tokens: tokens.input,
    output_tokens: tokens.output,
    cache_read_tokens: tokens.cacheRead ?? 0,
    cache_write_tokens: tokens.cacheWrite ?? 0,
  };
  return calcPrice(usage, id, { providerId: provider === 'gemini' ? 'google' : provider })?.total_price;
}

export function hasPrice(model: Priced): boolean {
  return dollarsFor(model, { input: 1, output: 1 }) !== undefined;
}

export function costOf(model: Priced, tokens: TokenCounts): Cost {
  return { tokens: tokens.input + tokens.output, usd: dollarsFor(model, tokens) ?? 0 };
}

/** Chat templates add tokens of their own around the messages. */
const FRAMING_TOKENS = 64;

/** A token is never shorter than a byte, so this can't be exceeded, whatever the tokeniser. */
export function mostTokens(request: string, maxTokens: number): TokenCounts {
  return { input: Buffer.byteLength(request) + FRAMING_TOKENS, output: maxTokens };
}
