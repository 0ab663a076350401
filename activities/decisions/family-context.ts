import { parsePolicy, type Policy } from '../../core/decisions/policy';
import { required } from '../../core/errors';
import type { Hash } from '../../core/names';
import type { DecisionSpec } from '../../core/run/spec';
import { Receipts } from '../../infra/receipts/receipts';
import type { RunContext } from '../runs/run-context';

export function decisionSpecOf({ spec }: RunContext): DecisionSpec {
  return required(spec.decision, 'decision spec');
}

export function receiptsOf({ archive, spec }: RunContext): Promise<Receipts> {
  return Receipts.open(archive, spec.settings.library);
}

export async function readPolicy({ archive }: RunContext, blob: Hash): Promise<Policy> {
  return parsePolicy(await archive.text(blob));
}
