import rateLimit from '@fastify/rate-limit';
import swagger from '@fastify/swagger';
import Fastify, {
  type FastifyBaseLogger,
  type FastifyInstance,
  type FastifyReply,
  type FastifyRequest,
} from 'fastify';
import { jsonSchemaTransform, validatorCompiler } from 'fastify-type-provider-zod';
import { z } from 'zod';
import { metrics, registry, type Logger, type Tenants } from '../client/tenancy/tenants';
import type { Caller, Callers } from './callers';
import { HttpError, sendError } from './errors';
import { once } from './idempotency';
import { servePage } from './page';
import type { Route } from './route';

export interface ServerOptions {
  tenants: Tenants;
  callers: Callers;
  routes: Route[];
  families?: ReadonlyMap<string, string>;
  logger: Logger;
  version: string;
  /** For each token, or for each address that has none. Default: no limit. */
  requestsPerMinute?: number;
  uploadMegabytes?: number;
}

/** A worker in this process would show them, and anyone may read /metrics. */
const NAMES_A_TENANT = /^.*[{,]tenant=.*\n?/gm;
const MOST_BODY_BYTES = 64 * 1024;
const errorSchema = z.object({ error: z.object({ code: z.string(), message: z.string() }) });
const postHeaders = z.looseObject({ 'idempotency-key': z.string().min(1).max(255).optional() });

export async function buildServer(options: ServerOptions): Promise<FastifyInstance> {
  const { tenants, callers, version, uploadMegabytes = 1 } = options;
  const loggerInstance: FastifyBaseLogger = options.logger;
  const app = Fastify({
    loggerInstance,
    bodyLimit: MOST_BODY_BYTES,
    requestTimeout: 10 * 60_000,
    forceCloseConnections: true,
    frameworkErrors: sendError,
  });
  app.setValidatorCompiler(validatorCompiler).setSerializerCompiler(() => (value) => JSON.stringify(value));
  app.setErrorHandler(sendError).removeContentTypeParser('text/plain');
  app.setNotFoundHandler((request, reply) =>
    sendError(new HttpError(404, 'there is no such route; /openapi.json lists them'), request, reply),
  );
  app.addHook('onResponse', (request, reply, done) => {
    metrics.httpRequests.inc({ route: request.routeOptions.url ?? 'none', status: reply.statusCode });
    done();
  });

  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'Ratchet', version },
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
      security: [{ token: [] }],
    },
    transform: jsonSchemaTransform,
  });
  await app.register(rateLimit, { global: false });
  const limitRate = app.rateLimit({
    max: options.requestsPerMinute ?? Number.MAX_SAFE_INTEGER,
    timeWindow: 60_000,
    keyGenerator(request) {
      const caller = callers.identify(request.raw);
      return caller instanceof HttpError ? request.ip : `${caller.tenant}/${caller.name}`;
    },
  });

  const open = { schema: { hide: true }, logLevel: 'warn' } as const;
  app.get('/healthz', open, () => ({ ok: true }));
  app.get('/readyz', open, async (_, reply) =>
    (await tenants.isReady()) ? { ok: true } : reply.status(503).send({ ok: false }),
  );
  app.get('/metrics', open, async (_, reply) =>
    reply.type(registry.contentType).send((await registry.metrics()).replace(NAMES_A_TENANT, '')),
  );
  app.get('/openapi.json', open, () => app.swagger());
  servePage(app);

  for (const route of options.routes) {
    const isPost = route.method === 'POST';
    app.route({
      method: route.method,
      url: (route.root ?? '/v1') + route.path,
      bodyLimit: route.takesUpload ? Math.ceil(uploadMegabytes * 1024 * 1024) : route.mostBytes,
      logLevel: route.isPrivate ? 'warn' : undefined,
      schema: {
        hide: route.isPrivate,
        summary: route.summary,
        description: `Roles: ${route.roles.join(', ')}.`,
        ...(isPost ? { body: route.input, headers: postHeaders } : { querystring: route.input }),
        ...(route.path.includes(':id') && { params: z.object({ id: z.string() }) }),
        response: { 200: route.output ?? z.unknown(), default: errorSchema },
      },
      // Before the body is read, so that a stranger can't make the server hold one.
      onRequest: [limitRate, (request) => Promise.resolve(void authorise(callers, route, request))],
      preValidation(request, _, done) {
        if (isPost) request.body ??= {};
        done();
      },
      handler: (request, reply) => carryOut(options, route, request, reply),
    });
  }
  return app;
}

function authorise(callers: Callers, { roles }: Route, request: FastifyRequest): Caller {
  const caller = callers.identify(request.raw);
  if (caller instanceof HttpError) throw caller;
  if (!roles.some((role) => caller.roles.includes(role)))
    throw new HttpError(403, `this takes one of the roles ${roles.join(', ')}`);
  return caller;
}

function carryOut(
  { tenants, callers, families = new Map() }: ServerOptions,
  route: Route,
  request: FastifyRequest,
  reply: FastifyReply,
): Promise<unknown> {
  const caller = authorise(callers, route, request);
  const [{ id = '' }, key] = [request.params as { id?: string }, request.headers['idempotency-key']];
  const input = route.method === 'POST' ? request.body : request.query;
  const ratchet = tenants.ratchetFor(caller.tenant, caller.budget);
  const work = (): Promise<unknown> => route.handle({ ratchet, tenants, caller, families, id, input, reply });
  return route.method === 'POST' && typeof key === 'string'
    ? once(tenants, caller, key, [route.path, id, input], work)
    : work();
}
