import type { RunRow } from '../../client/views/overview';
import type { Outcome } from '../../core/merge/card';
import type { MethodName } from '../../core/method/extensions';
import type { MethodPart } from '../../server/dashboard/method-part';
import { OUTCOME_MEANINGS } from '../../server/dashboard/words';
import { decidePart } from '../decide/dashboard/part';
import { populationPart } from '../population/dashboard/part';
import { treePart } from '../tree/dashboard/part';

const PARTS: Partial<Record<MethodName, MethodPart>> = {
  tree: treePart,
  population: populationPart,
  decide: decidePart,
};

export function partOf({ method }: RunRow): MethodPart {
  return PARTS[method] ?? {};
}

export function meaningOf(outcome: Outcome, run: RunRow): string {
  return partOf(run).words?.outcomes?.[outcome] ?? OUTCOME_MEANINGS[outcome];
}
