// A benchmark's receipt, as it is presented for a promotion.
import type { Payloads } from '../../core/ledger/receipts';
import type { LibraryRef } from '../../core/names';
import { Receipts } from '../../infra/receipts/receipts';
import { ruling, type Ruling } from '../policies/ruling';
import type { Services } from '../services';

type Presented = { library: LibraryRef; receipt: string };

function receiptsFor(services: Services, { tenant, name }: LibraryRef): Promise<Receipts> {
  return Receipts.open(services.archive(tenant), name);
}

export function readProof(
  services: Services,
  { library, receipt }: Presented,
): Promise<Ruling<Payloads['benchmark']>> {
  return ruling(async () => (await receiptsFor(services, library)).read('benchmark', receipt));
}

export function spendProof(
  services: Services,
  { library, receipt, order }: Presented & { order: string },
): Promise<Ruling<null>> {
  return ruling(async () => {
    await (await receiptsFor(services, library)).spend(receipt, order);
    return null;
  });
}
