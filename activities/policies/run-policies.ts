// Users' own sampling and acceptance policies. The built-in ones are pure, and run in the workflow.
import { z } from 'zod';
import { choice } from '../../core/config/building-blocks';
import type { SamplingRequest } from '../../core/search/sampling';
import type { AcceptanceRequest, Decision } from '../../core/trial/acceptance';
import { openScope, type RunScope } from '../runs/run-context';
import type { Services } from '../services';
import { askPolicy } from './ask-policy';
import { ruling, type Ruling } from './ruling';

export function chooseTasks(
  services: Services,
  input: RunScope & { request: SamplingRequest },
): Promise<Ruling<number[]>> {
  const { count, size } = input.request;
  const schema = z.object({ tasks: z.array(z.int().min(0).lt(size)).min(1).max(count) });
  return ruling(
    async () => (await askPolicy(await openScope(services, input), 'sampling', input.request, schema)).tasks,
  );
}

export function decideAcceptance(
  services: Services,
  input: RunScope & { request: AcceptanceRequest },
): Promise<Ruling<Decision | 'continue'>> {
  const schema = z.object({ decision: choice(['accept', 'reject', 'unsure', 'continue']) });
  return ruling(
    async () =>
      (await askPolicy(await openScope(services, input), 'acceptance', input.request, schema)).decision,
  );
}
