import { z } from 'zod';
import type { Ledger } from '../../infra/ledger/ledger';
import type { Environment } from '../environment';
import { openLedger } from './libraries';
import { openRunSource, type RunSource } from './sources';

export interface View<Query, Data> {
  /** It takes the right to read these. */
  subject: 'runs' | 'libraries';
  query: z.ZodType<Query>;
  read(environment: Environment, query: Query): Promise<Data>;
}

/** zod says that an empty shape allows no key at all, which would forbid `run` and `library` too. */
type Given<Shape extends z.ZodRawShape> = keyof Shape extends never ? object : z.output<z.ZodObject<Shape>>;

export function view<Shape extends z.ZodRawShape, Data>(
  subject: View<never, never>['subject'],
  shape: Shape,
  read: View<Given<Shape>, Data>['read'],
): View<Given<Shape>, Data> {
  return { subject, query: z.object(shape), read };
}

export function ofRun<Shape extends z.ZodRawShape, Data>(
  shape: Shape,
  read: (source: RunSource, query: Given<Shape>) => Promise<Data>,
): View<Given<Shape> & { run: string }, Data> {
  return {
    subject: 'runs',
    query: z.object(shape).and(z.object({ run: z.string() })),
    read: async (environment, query) => read(await openRunSource(environment, query.run), query),
  };
}

export function ofLibrary<Shape extends z.ZodRawShape, Data>(
  shape: Shape,
  read: (ledger: Ledger, query: Given<Shape>, environment: Environment) => Promise<Data>,
): View<Given<Shape> & { library: string }, Data> {
  return {
    subject: 'libraries',
    query: z.object(shape).and(z.object({ library: z.string() })),
    read: async (environment, query) =>
      read(await openLedger(environment, query.library), query, environment),
  };
}

export const recordNumber = z.coerce.number().int().min(0).max(1e9);
export const pageNumber = recordNumber.min(1).optional();
