import type { RunContext } from '../../../activities/runs/run-context';
import { required } from '../../../core/errors';
import type { Hash } from '../../../core/names';
import { Receipts } from '../../../infra/receipts/receipts';
import { parsePolicy, type Policy } from '../policy';
import type { DecisionSpec } from '../records';

export function decisionSpecOf({ spec }: RunContext): DecisionSpec {
  return required(spec.decision, 'decision spec');
}

export function receiptsOf({ archive, spec }: RunContext): Promise<Receipts> {
  return Receipts.open(archive, spec.settings.library);
}

export async function readPolicy({ archive }: RunContext, blob: Hash): Promise<Policy> {
  return parsePolicy(await archive.text(blob));
}
