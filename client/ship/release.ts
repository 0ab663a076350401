// What an application is given of a library: the API's answer, and the content of a lock file.
import { z } from 'zod';
import { InputError } from '../../core/errors';
import { parseJson } from '../../core/json';
import { hashBytes } from '../../infra/store/hashing';

export const LOCK_FILE = 'ratchet.lock.json';

const releaseSchema = z.object({
  format: z.literal(1),
  library: z.string(),
  /** How many records the ledger had, which says which of two is the later. */
  record: z.number(),
  /** A folder has no `text`. */
  artifacts: z.record(
    z.string(),
    z.object({ version: z.number(), sha256: z.string(), text: z.string().optional() }),
  ),
});

export type Release = z.output<typeof releaseSchema>;

export function parseRelease(json: string, source: string): Release {
  const value = parseJson(json);
  if (value === undefined) throw new InputError(`${source} holds no release of a library: it is not JSON`);
  const { data, error } = releaseSchema.safeParse(value);
  if (error) {
    const isLater = z.object({ format: z.number().gt(1) }).safeParse(value).success;
    throw new InputError(
      `${source} ${isLater ? 'is in a later format. Upgrade Ratchet' : `holds no release of a library:\n${z.prettifyError(error)}`}`,
    );
  }
  for (const [id, { sha256, text }] of Object.entries(data.artifacts))
    if (text !== undefined && hashBytes(text) !== sha256)
      throw new InputError(`${source}: the text of ${id} is not the one that was exported. Export it again.`);
  return data;
}
