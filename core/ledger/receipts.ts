// A receipt is a signed statement that the engine itself saw something happen.
import { z } from 'zod';
import { canonicalJson } from '../json';
import type { Hash } from '../names';

export interface Payloads {
  /** One search, with all that it takes to run it again. */
  experience: {
    family: string;
    /** Of the scenario as it was given; `scenario` is the blob that was searched. */
    identity: string;
    scenario: Hash;
    policy: Hash;
    simulations: number;
    noise?: string;
    path: string[];
    reward: number;
  };
  evidence: {
    family: string;
    command: string;
    arguments: string[];
    passed: boolean;
    /** The hashes of the output, and of each file that was asked for. */
    output: Hash;
    artifacts: Record<string, Hash>;
  };
  /** `suite` is the hash of the hidden scenarios and of all that bears on their scores. */
  benchmark: { family: string; challenger: Hash; champion: Hash; look: number; suite: Hash };
}

export type Purpose = keyof Payloads;

export const NONCE_PATTERN = /^[\da-f]{32}$/;
const SKEW_MS = 30_000;

const receiptSchema = z.strictObject({
  version: z.literal(1),
  algorithm: z.literal('HS256'),
  keyId: z.string(),
  purpose: z.string(),
  tenant: z.string(),
  issuedAt: z.int(),
  expiresAt: z.int(),
  /** It is the receipt's id too. */
  nonce: z.string().regex(NONCE_PATTERN),
  payload: z.record(z.string(), z.unknown()),
  signature: z.string(),
});

export type Receipt<P extends Purpose> = Omit<z.output<typeof receiptSchema>, 'purpose' | 'payload'> & {
  purpose: P;
  payload: Payloads[P];
};

export const RECEIPT_FAULTS = {
  unknown: 'this tenant has no such receipt',
  forged: 'it is forged, or its key has been retired',
  misplaced: 'it was issued for another tenant, purpose or family',
  expired: 'it has expired',
  early: 'it is dated in the future',
  replayed: 'it has been used before',
};

export type ReceiptFault = keyof typeof RECEIPT_FAULTS;

export interface Expectation<P extends Purpose> {
  purpose: P;
  tenant: string;
  family: string;
  now: number;
  isSigned: (keyId: string, text: string, signature: string) => boolean;
}

export function signedText(receipt: object): string {
  return canonicalJson({ ...receipt, signature: undefined });
}

/** Nothing in a receipt is believed before its signature has been checked. */
export function checkReceipt<P extends Purpose>(
  stored: unknown,
  { purpose, tenant, family, now, isSigned }: Expectation<P>,
): Receipt<P> | ReceiptFault {
  if (stored === undefined) return 'unknown';
  const { data: receipt } = receiptSchema.safeParse(stored);
  if (!receipt || !isSigned(receipt.keyId, signedText(receipt), receipt.signature)) return 'forged';
  if (receipt.purpose !== purpose || receipt.tenant !== tenant || receipt.payload.family !== family)
    return 'misplaced';
  if (receipt.issuedAt > now + SKEW_MS) return 'early';
  return now > receipt.expiresAt ? 'expired' : (receipt as Receipt<P>);
}
