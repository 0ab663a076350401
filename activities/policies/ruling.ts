import type { z } from 'zod';
import { describeProblem, explain } from '../../core/config/explain';
import { AccessError, InputError, OperationError } from '../../core/errors';

/** An answer, or why trying again would be of no use. The history records it either way. */
export type Ruling<T> = { value: T } | { failure: string };

export async function ruling<T>(decide: () => Promise<T>): Promise<Ruling<T>> {
  try {
    return { value: await decide() };
  } catch (error) {
    if (error instanceof InputError || error instanceof AccessError || error instanceof OperationError) {
      return { failure: error.message };
    }
    throw error;
  }
}

export function checkReply<T>(schema: z.ZodType<T>, reply: unknown, who: string): T {
  const checked = schema.safeParse(reply);
  if (checked.success) return checked.data;
  const problems = explain(checked.error, reply).map((problem) =>
    describeProblem({ ...problem, path: ['reply', ...problem.path] }),
  );
  throw new InputError(`${who} gave a malformed reply (${problems.slice(0, 3).join('; ')})`);
}
