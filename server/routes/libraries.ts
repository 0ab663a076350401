import { z } from 'zod';
import type { LibraryHandle, OrderOptions } from '../../client';
import { arrayOf } from '../../client/library/library-handle';
import { ROLES, type Role } from '../../client/tenancy/tokens';
import { InputError } from '../../core/errors';
import { NO_INPUT, route, type Route } from '../route';
import { signed, signedBy } from './signature';

export const LIBRARY_READERS: Role[] = ['operator', 'promoter', 'auditor'];
const text = z.string().optional();
const review = signed.extend({ change: text });

function read<Input>(
  part: string,
  summary: string,
  input: z.ZodType<Input>,
  look: (library: LibraryHandle, input: Input) => Promise<unknown>,
): Route {
  return route({
    method: 'GET',
    path: `/libraries/:id/${part}`,
    summary,
    roles: LIBRARY_READERS,
    input,
    handle: async (call) => look(await call.ratchet.library(call.id), call.input),
  });
}

function order<Input extends OrderOptions>(
  verb: string,
  summary: string,
  input: z.ZodType<Input>,
  give: (library: LibraryHandle, input: Input) => Promise<unknown>,
): Route {
  return route({
    method: 'POST',
    path: `/libraries/:id/${verb}`,
    summary,
    roles: ['promoter'],
    input,
    async handle({ ratchet, id, caller, families, input: given }) {
      // Only the family's own route knows which scenarios are hidden now.
      if (verb === 'promote' && families.has(id))
        throw new InputError(`${id} is one of the server's families. Use /v1/challengers/{id}/promote.`);
      return give(await ratchet.library(id), signedBy(caller, given));
    },
  });
}

export const libraryRoutes: Route[] = [
  route({
    method: 'GET',
    path: '/libraries',
    summary: "The libraries' names, the latest run's first",
    roles: LIBRARY_READERS,
    input: NO_INPUT,
    output: z.array(z.string()),
    handle: ({ ratchet }) => ratchet.libraries(),
  }),
  {
    ...read('stable', 'The texts of stable, as "loadPrompt" reads them', NO_INPUT, (library) =>
      library.release(),
    ),
    roles: [...ROLES],
  },
  read('log', 'The ledger, oldest first', NO_INPUT, (library) => library.log()),
  read('cards', 'Settled proposals and their outcomes', z.strictObject({ prefix: text }), (library, query) =>
    arrayOf(library.cards(query.prefix)),
  ),
  read('diff', 'How two versions differ', z.strictObject({ from: text, to: text }), (library, { from, to }) =>
    library.diff(from, to),
  ),
  read('approvals', 'The changes that wait for a person', NO_INPUT, (library) => library.approvals()),
  read('verify', 'Check every stored hash', NO_INPUT, (library) => library.verify()),
  order('approve', 'Approve a change', review, (library, input) => library.approve(input.change, input)),
  order('reject', 'Reject a change', review, (library, input) => library.reject(input.change, input)),
  order(
    'promote',
    'Make a version stable without a test',
    signed.extend({ ref: text, receipt: text }),
    (library, input) => library.promote(input.ref, input),
  ),
  order('rollback', 'Take the latest promotion back', signed, (library, input) => library.rollback(input)),
  route({
    method: 'POST',
    path: '/gc',
    summary: 'Remove old journals, and the blobs that nothing needs',
    roles: ['operator'],
    input: z.strictObject({ dryRun: z.boolean().optional(), keepDays: z.number().min(0).optional() }),
    handle: ({ ratchet, input }) => ratchet.collectGarbage(input),
  }),
];
