// Users' own sampling and acceptance policies. The built-in ones are pure, and run in the workflow.
import { z } from 'zod';
import { choice } from '../../core/config/building-blocks';
import type { SamplingRequest } from '../../core/search/sampling';
import type { AcceptanceRequest, Decision } from '../../core/trial/acceptance';
import type { RunContext } from '../runs/run-context';
import { askPolicy } from './ask-policy';

export async function chooseTasks(
  context: RunContext,
  { request }: { request: SamplingRequest },
): Promise<number[]> {
  const schema = z.object({ tasks: z.array(z.int().min(0).lt(request.size)).min(1).max(request.count) });
  return (await askPolicy(context, 'sampling', request, schema)).tasks;
}

export async function decideAcceptance(
  context: RunContext,
  { request }: { request: AcceptanceRequest },
): Promise<Decision | 'continue'> {
  const schema = z.object({ decision: choice(['accept', 'reject', 'unsure', 'continue']) });
  return (await askPolicy(context, 'acceptance', request, schema)).decision;
}
