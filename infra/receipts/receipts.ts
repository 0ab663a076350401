import { randomBytes } from 'node:crypto';
import { AccessError, InputError } from '../../core/errors';
import {
  checkReceipt,
  NONCE_PATTERN,
  RECEIPT_FAULTS,
  signedText,
  type Payloads,
  type Purpose,
  type Receipt,
  type ReceiptFault,
} from '../../core/ledger/receipts';
import { clipped } from '../../core/text';
import { openKeyring, type Keyring } from '../keys/keyring';
import { CorruptionError, type Archive } from '../store/archive';

/** Training reads no further back than this many. */
const MOST_EXPERIENCE = 10_000;

export function experienceNames(archive: Archive, family: string): Promise<string[]> {
  return archive.list(`libraries/${family}/experience`).then((names) => names.slice(-MOST_EXPERIENCE));
}

/** In the order of their issue. */
function experienceName({ issuedAt, nonce }: Receipt<Purpose>): string {
  return `${String(issuedAt).padStart(14, '0')}-${nonce}`;
}

function refusal(id: string, fault: ReceiptFault): InputError {
  return new InputError(`receipt ${clipped(id, 80)} is refused: ${RECEIPT_FAULTS[fault]}`);
}

/** Issues and checks the receipts of one family of one tenant. */
export class Receipts {
  private constructor(
    private readonly archive: Archive,
    private readonly family: string,
    private readonly keyring: Keyring,
  ) {}

  /** A keyring that is missing is for the operator to mend, and a run can wait for that. */
  static async open(archive: Archive, family: string): Promise<Receipts> {
    const keyring = await openKeyring('receipts', { create: false }).catch((error: unknown) => {
      throw error instanceof InputError ? new AccessError(error.message) : error;
    });
    return new Receipts(archive, family, keyring);
  }

  sign<P extends Purpose>(purpose: P, payload: Omit<Payloads[P], 'family'>, seconds: number): Receipt<P> {
    const issuedAt = Date.now();
    const unsigned = {
      version: 1 as const,
      algorithm: 'HS256' as const,
      purpose,
      tenant: this.archive.tenant,
      issuedAt,
      expiresAt: issuedAt + Math.round(seconds * 1000),
      nonce: randomBytes(16).toString('hex'),
      payload: { ...payload, family: this.family } as Payloads[P],
    };
    return { ...unsigned, ...this.keyring.sign((keyId) => signedText({ ...unsigned, keyId })) };
  }

  async keep(receipt: Receipt<Purpose>): Promise<string> {
    const key =
      receipt.purpose === 'experience'
        ? this.experienceKey(experienceName(receipt))
        : `receipts/issued/${receipt.nonce}`;
    await this.archive.create(key, receipt);
    return receipt.nonce;
  }

  /** Throws an `InputError` that says why it is refused. */
  async read<P extends 'evidence' | 'benchmark'>(purpose: P, id: string): Promise<Payloads[P]> {
    const receipt = NONCE_PATTERN.test(id) ? await this.check(purpose, `receipts/issued/${id}`) : 'unknown';
    if (typeof receipt === 'string') throw refusal(id, receipt);
    if (receipt.nonce !== id) throw refusal(id, 'replayed');
    return receipt.payload;
  }

  /** A receipt has one use. Repeating that very use is no replay, so that a step can be tried again. */
  async spend(id: string, use: string): Promise<void> {
    if ((await this.archive.createOrAdopt(`receipts/spent/${id}`, use)) !== use)
      throw refusal(id, 'replayed');
  }

  /** Experience serves many trainings, but each only once: a copy under another name is a replay. */
  async experience(name: string): Promise<Payloads['experience'] | ReceiptFault> {
    const receipt = await this.check('experience', this.experienceKey(name));
    if (typeof receipt === 'string') return receipt;
    return experienceName(receipt) === name ? receipt.payload : 'replayed';
  }

  private experienceKey(name: string): string {
    return `libraries/${this.family}/experience/${name}`;
  }

  private async check<P extends Purpose>(purpose: P, key: string): Promise<Receipt<P> | ReceiptFault> {
    const stored = await this.archive.read<unknown>(key).catch((error: unknown) => {
      if (error instanceof CorruptionError) return null;
      throw error;
    });
    return checkReceipt(stored, {
      purpose,
      tenant: this.archive.tenant,
      family: this.family,
      now: Date.now(),
      isSigned: (keyId, text, signature) => this.keyring.verify(keyId, text, signature),
    });
  }
}
