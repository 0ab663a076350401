import type { RunRef } from '../../core/names';
import type { ProgressRecord } from '../../core/run/status';
import { RunRecords } from '../../infra/runs/run-records';
import type { Services } from '../services';

export async function recordProgress(
  services: Services,
  { run, number, record }: { run: RunRef; number: number; record: ProgressRecord },
): Promise<void> {
  await new RunRecords(services.archive(run.tenant), run.id).progress.createOrAdopt(number, record);
}
