import { once } from 'node:events';
import { z } from 'zod';
import type { OpenOptions, RunHandle } from '../../client';
import type { Role } from '../../client/tenancy/tokens';
import { withUpload } from '../../client/tenancy/uploads';
import { budgetSchema, concurrencySchema } from '../../core/config/schema';
import { NO_INPUT, route, RUN_READERS, type Call, type Route } from '../route';

const SUBMITTERS: Role[] = ['agent', 'operator'];
const KEEPALIVE_MS = 15_000;

const upload = z.strictObject({
  config: z.record(z.string(), z.unknown()).describe('What ratchet.yaml would hold'),
  folder: z
    .string()
    .default('')
    .describe("The folder among the files that the config's paths are relative to"),
  files: z
    .array(
      z.strictObject({
        path: z.string().min(1),
        base64: z.string(),
        mode: z.int().min(0).max(0o777).default(0o644),
      }),
    )
    .max(100_000)
    .default([]),
});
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

function senderOf({ caller, families }: Call<unknown>): OpenOptions['sender'] {
  return { name: caller.name, closedLibraries: [...families.keys()] };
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
  const [response, closed] = [reply.hijack().raw, new AbortController()];
  response
    .on('close', () => closed.abort())
    .writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-store' })
    .flushHeaders();
  const keepalive = setInterval(() => response.write(':\n\n'), KEEPALIVE_MS);
  try {
    for await (const { number, ...update } of run.progress(
      /^\d+$/.test(resumed) ? Number(resumed) : input.after,
      closed.signal,
    )) {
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
  route({
    method: 'POST',
    path: '/runs',
    summary: 'Start a run, or find the unfinished one with the same config and data',
    roles: SUBMITTERS,
    takesUpload: true,
    input: upload.extend({ id: z.string().optional(), from: z.enum(['file', 'dev', 'stable']).optional() }),
    output: z.object({ id: z.string(), created: z.boolean() }),
    async handle(call) {
      const { ratchet, input } = call;
      const { run, created } = await withUpload(input, (cwd) =>
        ratchet.submit(input.config, { cwd, sender: senderOf(call), id: input.id, from: input.from }),
      );
      return { id: run.id, created };
    },
  }),
  route({
    method: 'POST',
    path: '/validations',
    summary: 'Check a config and its data, and estimate the run',
    roles: SUBMITTERS,
    takesUpload: true,
    input: upload,
    handle: (call) =>
      withUpload(call.input, (cwd) =>
        call.ratchet.validate(call.input.config, { cwd, sender: senderOf(call) }),
      ),
  }),
  route({
    method: 'POST',
    path: '/evaluations',
    summary: 'Start scoring without evolving; follow it as a run',
    roles: SUBMITTERS,
    takesUpload: true,
    input: upload.extend({
      ref: z.string().optional(),
      split: z.enum(['train', 'validation']).optional(),
      limit: z.int().min(1).optional(),
    }),
    output: z.object({ id: z.string() }),
    async handle(call) {
      const { ref, split, limit, ...given } = call.input;
      const run = await withUpload(given, (cwd) =>
        call.ratchet.openEvaluation(given.config, { cwd, sender: senderOf(call), ref, split, limit }),
      );
      await run.start();
      return { id: run.id };
    },
  }),
  route({
    method: 'GET',
    path: '/evaluations/:id',
    summary: "Each task's output, score and cost",
    roles: RUN_READERS,
    input: NO_INPUT,
    handle: async ({ ratchet, id }) => (await ratchet.run(id)).evaluation(),
  }),
  route({
    method: 'POST',
    path: '/explanations',
    summary: 'Start weighing each paragraph or file; follow it as a run',
    roles: SUBMITTERS,
    takesUpload: true,
    input: upload.extend({
      ref: z.string().optional(),
    }),
    output: z.object({ id: z.string() }),
    async handle(call) {
      const { ref, ...given } = call.input;
      const run = await withUpload(given, (cwd) =>
        call.ratchet.openEvaluation(given.config, { cwd, sender: senderOf(call), ref }, true),
      );
      await run.start();
      return { id: run.id };
    },
  }),
  route({
    method: 'GET',
    path: '/explanations/:id',
    summary: 'What each paragraph or file is worth',
    roles: RUN_READERS,
    input: NO_INPUT,
    handle: async ({ ratchet, id }) => (await ratchet.run(id)).explanation(),
  }),
  route({
    method: 'GET',
    path: '/runs',
    summary: 'The runs, newest first',
    roles: RUN_READERS,
    input: NO_INPUT,
    output: z.array(result),
    handle: ({ ratchet }) => ratchet.list(),
  }),
  route({
    method: 'GET',
    path: '/runs/:id',
    summary: "A run's standing",
    roles: RUN_READERS,
    input: NO_INPUT,
    output: result,
    handle: async ({ ratchet, id }) => (await ratchet.run(id)).status(),
  }),
  route({
    method: 'GET',
    path: '/runs/:id/events',
    summary:
      'Server-sent events of {result, events}, until the run ends: after Last-Event-ID or "after", or else from the latest',
    roles: RUN_READERS,
    input: z.strictObject({ after: z.coerce.number().int().min(0).optional() }),
    handle: streamEvents,
  }),
  route({
    method: 'GET',
    path: '/runs/:id/export',
    summary: 'Every version of its artifacts, for "ratchet export"',
    roles: RUN_READERS,
    input: NO_INPUT,
    handle: async ({ ratchet, id }) => (await ratchet.run(id)).bundle(),
  }),
  route({
    method: 'GET',
    path: '/runs/:id/report',
    summary: 'The run as one self-contained HTML page',
    roles: RUN_READERS,
    input: NO_INPUT,
    output: z.object({ html: z.string() }),
    handle: async ({ ratchet, id }) => ({ html: await (await ratchet.run(id)).report() }),
  }),
  command('pause', 'Pause a run once its calls in flight have ended', NO_INPUT, (run) => run.pause()),
  command('resume', 'Resume a run', changes, (run, input) => run.release(input)),
  command('cancel', 'End a run without its sealed test', NO_INPUT, (run) => run.cancel()),
  command('update', "Change a run's budget or concurrency", changes, (run, input) => run.update(input)),
];
