import { mapValuesAsync } from '../../core/collections';
import { NotFoundError } from '../../core/errors';
import type { Ledger } from '../../infra/ledger/ledger';
import type { Release } from './release';

export async function releaseOf(ledger: Ledger): Promise<Release> {
  const { stable, declarations, records } = await ledger.state();
  if (Object.keys(stable).length === 0)
    throw new NotFoundError(`library ${ledger.name} has no stable version`);
  const artifacts = await mapValuesAsync(stable, async ({ version, blob }, id) => ({
    version,
    sha256: blob,
    text: declarations[id]?.strategy === 'file-tree' ? undefined : await ledger.archive.text(blob),
  }));
  return { format: 1, library: ledger.name, record: records, artifacts };
}
