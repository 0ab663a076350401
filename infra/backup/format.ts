// A backup is a plain tar file: each object, encrypted, as `store/KEY`, then the manifest, then the manifest's signature.
import { z } from 'zod';
import type { Hash } from '../../core/names';

export const BACKUP_FORMAT = 2;
export const OBJECT_PREFIX = 'store/';
export const MANIFEST = 'manifest.json';
export const SIGNATURE = 'manifest.hmac.json';

const listing = z.object({
  createdAt: z.iso.datetime(),
  /** Each key with the SHA-256 of its member. */
  objects: z.array(z.tuple([z.string(), z.string()])),
});

/** Format 1 is not encrypted. */
export const manifestSchema = z.discriminatedUnion('format', [
  listing.extend({ format: z.literal(1), salt: z.undefined().optional() }),
  listing.extend({ format: z.literal(BACKUP_FORMAT), salt: z.string() }),
]);
export type Manifest = z.infer<typeof manifestSchema>;

export const signatureSchema = z.strictObject({ keyId: z.string().max(64), signature: z.string() });

export function signedText(keyId: string, manifest: Hash): string {
  return `ratchet-backup\n${keyId}\n${manifest}`;
}
