import { once } from 'node:events';
import { z } from 'zod';
import type { ConfigOptions, Ratchet, RunHandle } from '../../client';
import type { Role } from '../../client/tenancy/tokens';
import { uploadSchema, withUpload, type Upload } from '../../client/tenancy/uploads';
import { budgetSchema, concurrencySchema } from '../../core/config/schema';
import { NO_INPUT, route, RUN_READERS, type Call, type Route } from '../route';
import { signed, signedBy } from './signature';

const SUBMITTERS: Role[] = ['agent', 'operator'];
const KEEPALIVE_MS = 15_000;

const newRun = uploadSchema.extend({
  id: z.string().optional(),
  from: z.enum(['file', 'dev', 'stable']).optional(),
});
const newExplanation = uploadSchema.extend({ ref: z.string().optional() });
const newEvaluation = newExplanation.extend({
  split: z.enum(['train', 'validation']).optional(),
  limit: z.int().min(1).optional(),
  model: z.string().optional(),
  texts: z.union([z.string(), z.record(z.string(), z.string())]).optional(),
});
const withId = z.object({ id: z.string() });
const changes = z.strictObject({
  budget: budgetSchema.optional(),
  concurrency: concurrencySchema.optional(),
});
const result = z
  .looseObject({
    id: z.string(),
    status: z.enum(['running', 'paused', 'completed', 'cancelled', 'failed']),
    verdict: z.enum(['confirmed', 'unconfirmed', 'unchanged']),
    artifacts: z.record(z.string(), z.looseObject({ version: z.int(), rendered: z.string() })),
    test: z
      .looseObject({ before: z.number(), after: z.number(), interval: z.array(z.number()), p: z.number() })
      .nullable(),
    usage: z.record(z.string(), z.number()),
  })
  .describe('What "ratchet status --json" prints');

/** A route that takes a config and its files, which are on disk for as long as `act` takes. */
function submission<Input extends Upload>(
  path: string,
  summary: string,
  { input, output }: Pick<Route<Input>, 'input' | 'output'>,
  act: (ratchet: Ratchet, input: Input & ConfigOptions) => Promise<unknown>,
): Route {
  return route({
    method: 'POST',
    path,
    summary,
    roles: SUBMITTERS,
    takesUpload: true,
    input,
    output,
    handle({ ratchet, caller, families, input: given }) {
      const sender = { name: caller.name, closedLibraries: [...families.keys()] };
      return withUpload(given, (cwd) => act(ratchet, { ...given, cwd, sender }));
    },
  });
}

async function started(run: RunHandle): Promise<{ id: string }> {
  await run.start();
  return { id: run.id };
}

function read(
  path: string,
  summary: string,
  look: (run: RunHandle) => Promise<unknown>,
  output?: z.ZodType,
): Route {
  const handle = async ({ ratchet, id }: Call<unknown>): Promise<unknown> => look(await ratchet.run(id));
  return { method: 'GET', path, summary, roles: RUN_READERS, input: NO_INPUT, output, handle };
}

function command<Input>(
  verb: string,
  summary: string,
  input: z.ZodType<Input>,
  act: (run: RunHandle, input: Input) => Promise<unknown>,
): Route {
  return route({
    method: 'POST',
    path: `/runs/:id/${verb}`,
    summary,
    roles: ['operator'],
    input,
    output: result,
    handle: async (call) => act(await call.ratchet.run(call.id), call.input),
  });
}

/** Each event is a progress record. Its id is the record's number, from which a client goes on. */
async function streamEvents({ ratchet, id, input, reply }: Call<{ after?: number }>): Promise<void> {
  const run = await ratchet.run(id);
  const resumed = String(reply.request.headers['last-event-id']);
  const after = /^\d+$/.test(resumed) ? Number(resumed) : input.after;
  const [response, closed] = [reply.hijack().raw, new AbortController()];
  response
    .on('close', () => closed.abort())
    .writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-store' })
    .flushHeaders();
  const keepalive = setInterval(() => response.write(':\n\n'), KEEPALIVE_MS);
  try {
    for await (const { number, ...update } of run.follower.stream(after, closed.signal)) {
      if (!response.write(`id: ${number}\ndata: ${JSON.stringify(update)}\n\n`))
        await once(response, 'drain', { signal: closed.signal });
    }
  } catch (error) {
    if (!closed.signal.aborted) reply.log.warn({ err: error }, 'An event stream broke off');
  } finally {
    clearInterval(keepalive);
    response.end();
  }
}

export const runRoutes: Route[] = [
  route({
    method: 'GET',
    path: '/fleet',
    summary: 'The live workers, their slots and the modules that they allow',
    roles: SUBMITTERS,
    input: NO_INPUT,
    handle: ({ tenants }) => tenants.fleet(),
  }),
  submission(
    '/runs',
    'Start a run, or find the unfinished one with the same config and data',
    { input: newRun, output: withId.extend({ created: z.boolean() }) },
    async (ratchet, input) => {
      const { run, created } = await ratchet.submit(input.config, input);
      return { id: run.id, created };
    },
  ),
  submission(
    '/validations',
    'Check a config and its data, and estimate the run',
    { input: uploadSchema },
    (ratchet, input) => ratchet.validate(input.config, input),
  ),
  submission(
    '/evaluations',
    'Start scoring without evolving; follow it as a run',
    { input: newEvaluation, output: withId },
    (ratchet, input) => ratchet.openEvaluation(input.config, input).then(started),
  ),
  read('/evaluations/:id', "Each task's output, score and cost", (run) => run.evaluation()),
  submission(
    '/explanations',
    'Start weighing each paragraph or file; follow it as a run',
    { input: newExplanation, output: withId },
    (ratchet, input) => ratchet.openEvaluation(input.config, input, true).then(started),
  ),
  read('/explanations/:id', 'What each paragraph or file is worth', (run) => run.explanation()),
  route({
    method: 'GET',
    path: '/runs',
    summary: 'The runs, newest first',
    roles: RUN_READERS,
    input: NO_INPUT,
    output: z.array(result),
    handle: ({ ratchet }) => ratchet.list(),
  }),
  read('/runs/:id', "A run's standing", (run) => run.status(), result),
  route({
    method: 'GET',
    path: '/runs/:id/events',
    summary:
      'Server-sent events of {result, events}, until the run ends: after Last-Event-ID or "after", or else from the latest',
    roles: RUN_READERS,
    input: z.strictObject({ after: z.coerce.number().int().min(0).optional() }),
    handle: streamEvents,
  }),
  read('/runs/:id/export', 'Every version of its artifacts, for "ratchet export"', (run) => run.bundle()),
  read(
    '/runs/:id/report',
    'The run as one self-contained HTML page',
    async (run) => ({ html: await run.report() }),
    z.object({ html: z.string() }),
  ),
  read('/runs/:id/tasks', 'Each task with its rollouts, except sealed test rows', (run) => run.tasks()),
  read('/runs/:id/failures', 'What still fails by kind, and rows that may be mislabelled', (run) =>
    run.failures(),
  ),
  route({
    method: 'POST',
    path: '/runs/:id/spend-test',
    summary: 'Make the rows of its sealed test training rows, so that they can be read',
    roles: ['operator'],
    input: signed,
    handle: async ({ ratchet, id, caller, input }) =>
      (await ratchet.run(id)).spendTest(signedBy(caller, input)),
  }),
  route({
    method: 'POST',
    path: '/runs/:id/delete',
    summary: 'Remove a run that has ended, with its journal and its rows',
    roles: ['operator'],
    input: NO_INPUT,
    handle: async ({ ratchet, id }) => (await ratchet.run(id)).delete(),
  }),
  command('pause', 'Pause a run once its calls in flight have ended', NO_INPUT, (run) => run.pause()),
  command('resume', 'Resume a run', changes, (run, input) => run.release(input)),
  command('cancel', 'End a run without its sealed test', NO_INPUT, (run) => run.cancel()),
  command('update', "Change a run's budget or concurrency", changes, (run, input) => run.update(input)),
];
