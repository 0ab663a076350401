import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createSecureServer } from 'node:http2';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { range } from '../../core/collections';
import { RateLimits } from '../../infra/fleet/rate-limits';
import { MemoryStore } from '../../infra/store/memory-store';
import { freePort } from '../../infra/temporal/dev-server';
import { afterTest, scratchFolder } from '../support/cleanup';
import { clusterFor } from '../support/cluster';
import { withVariables } from '../support/variables';
import { filesUnder, Project } from '../support/project';
import { mockProvider } from '../support/provider';
import { until } from '../support/waiting';
import { hookWorld, rowsOf } from '../support/world';

test('[thorough] a run follows the slots that exist, shares them with another, and shows in probes, logs and metrics', async () => {
  const world = await hookWorld({ agent: () => sleep(250) });
  const endless = (name, concurrency, from) =>
    world.config({
      name,
      concurrency,
      data: { rows: rowsOf(800, { from, slices: 400 }) },
      budget: { calls: 50_000 },
    });
  const project = new Project({ 'a.yaml': endless('a', undefined, 0), 'b.yaml': endless('b', 200, 1000) });
  const { startWorker } = await clusterFor(project);
  expect(await project.ratchet('submit a.yaml')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no control worker uses this store'),
  });

  const [port, sdkPort, env] = [await freePort(), await freePort(), { RATCHET_ALLOW_HTTP: world.url }];
  const first = await startWorker(`all --slots 2 --port ${port} --temporal-metrics-port ${sdkPort}`, env);
  await project.json('submit a.yaml --id a');
  await until(() => world.mostInFlight === 2);
  await startWorker('rollout --slots 3', env);
  await until(() => world.mostInFlight === 5);
  await until(async () => (await project.json('status a')).concurrency === 5);

  // The second run asks for forty times the fleet.
  await project.json('submit b.yaml --id b');
  const isOfB = ({ task }) => Number(/\d+/.exec(task.input)[0]) >= 1000;
  const from = await until(() => world.of('agent').some(isOfB) && world.of('agent').length);
  await until(() => world.of('agent').length > from + 150);
  expect(
    world
      .of('agent')
      .slice(from)
      .filter((call) => !isOfB(call)).length,
  ).toBeGreaterThan(25);

  const get = (at, path) => fetch(`http://127.0.0.1:${at}${path}`);
  expect([(await get(port, '/healthz')).status, (await get(port, '/readyz')).status]).toEqual([200, 200]);
  await project.json('cancel a');
  const metrics = await (await get(port, '/metrics')).text();
  for (const name of ['rollouts_total', 'calls_total', 'tokens_total', 'cards_total', 'slots'])
    expect(metrics).toMatch(new RegExp(`^ratchet_${name}(\\{.*\\})? [1-9]`, 'm'));
  expect(await (await get(sdkPort, '/metrics')).text()).toContain('temporal_');
  const { code, stderr } = await first.kill('SIGTERM');
  expect([
    code,
    stderr
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).msg),
  ]).toEqual([0, expect.arrayContaining(['Worker ready', 'Worker draining'])]);
});

test("workers that share a store share a provider's rate limit", async () => {
  withVariables({ RATCHET_RATE_LIMITS: 'openai=3000' });
  const [store, { signal }] = [new MemoryStore(), new AbortController()];
  const [workers, began] = [range(3).map(() => new RateLimits(store)), Date.now()];
  await Promise.all(range(30).map((request) => workers[request % 3].awaitTurn('openai', signal)));
  expect(Date.now() - began).toBeGreaterThanOrEqual(28 * 20);
  expect(new Set(await store.list('@fleet/ticks')).size).toBe(30);
  withVariables({ RATCHET_RATE_LIMITS: 'opnai=1' });
  expect(() => new RateLimits(store)).toThrow('RATCHET_RATE_LIMITS');
});

/** Stands in front of Temporal as a hosted one does: it wants a client certificate and an API key. */
async function secureFront(address, apiKey) {
  const folder = scratchFolder();
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(folder, name));
  const subject = [
    '-subj',
    '/CN=temporal.test',
    '-addext',
    'subjectAltName=DNS:temporal.test',
    '-addext',
    'basicConstraints=critical,CA:FALSE',
  ];
  execFileSync(
    'openssl',
    ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert, ...subject],
    { stdio: 'ignore' },
  );
  const upstream = connect(`http://${address}`).on('error', () => undefined);
  const server = createSecureServer({
    key: readFileSync(key),
    cert: readFileSync(cert),
    ca: readFileSync(cert),
    requestCert: true,
    rejectUnauthorized: true,
  });
  server.on('stream', (stream, headers) => {
    stream.on('error', () => undefined);
    if (headers.authorization !== `Bearer ${apiKey}`)
      return stream.respond({ 'content-type': 'application/grpc', 'grpc-status': '16' }, { endStream: true });
    const passed = upstream
      .request({ ...headers, ':scheme': 'http', authorization: '' })
      .on('error', () => stream.destroy());
    let trailers = {};
    passed
      .on('trailers', (given) => (trailers = given))
      .on('response', (given) => {
        if (stream.destroyed) return;
        stream.respond(given, 'grpc-status' in given ? { endStream: true } : { waitForTrailers: true });
        if (!('grpc-status' in given))
          passed.pipe(stream.on('wantTrailers', () => stream.sendTrailers(trailers)));
      });
    stream.on('close', () => passed.close()).pipe(passed);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => (server.close(), upstream.destroy()));
  const files = { CLIENT_CERT: cert, CLIENT_KEY: key, SERVER_CA_CERT: cert };
  return {
    ...Object.fromEntries(Object.entries(files).map(([name, path]) => [`TEMPORAL_TLS_${name}_PATH`, path])),
    ...{
      TEMPORAL_ADDRESS: `127.0.0.1:${server.address().port}`,
      TEMPORAL_TLS_SERVER_NAME: 'temporal.test',
      TEMPORAL_API_KEY: apiKey,
    },
  };
}

test("TLS, an API key and a namespace work; a config can't reach the worker's other secrets or the network", async () => {
  const provider = await mockProvider();
  const config = (agent, more) => ({ data: { rows: rowsOf(8) }, artifacts: { p: {} }, agent, ...more });
  const project = new Project({
    'ratchet.yaml': config({ model: 'mock', baseUrl: provider.url, apiKeyEnv: 'RATCHET_SECRET_MODEL' }),
    'key.yaml': config({ model: 'mock', baseUrl: provider.url, apiKeyEnv: 'TEMPORAL_API_KEY' }),
    'keyless.yaml': config({ model: 'mock', baseUrl: provider.url, temperature: 0 }),
    'network.yaml': config({ command: ['true'] }, { sandbox: { network: true } }),
  });
  const { client, startWorker } = await clusterFor(project);
  await client.workflowService.registerNamespace({
    namespace: 'team',
    workflowExecutionRetentionPeriod: { seconds: 86_400 },
  });
  Object.assign(project.env, await secureFront(project.env.TEMPORAL_ADDRESS, 'temporal-api-key'), {
    TEMPORAL_NAMESPACE: 'team',
  });
  await until(() =>
    client.workflowService.listWorkflowExecutions({ namespace: 'team' }).catch(() => undefined),
  );
  await startWorker('all', {
    RATCHET_ALLOW_HTTP: provider.origin,
    RATCHET_SECRET_MODEL: 'model-key',
    OPENAI_API_KEY: 'fleet-key',
    RATCHET_RATE_LIMITS: 'openai=600',
  });

  expect((await project.json('eval')).tasks).toHaveLength(2);
  expect(filesUnder(join(project.folder, 'store/@fleet/ticks'))).toHaveLength(2);
  expect((await client.workflowService.listWorkflowExecutions({ namespace: 'default' })).executions).toEqual(
    [],
  );
  expect((await project.json('eval key.yaml', { code: 3 })).pauseReason).toContain('RATCHET_SECRET_');
  expect((await project.json('eval network.yaml', { code: 3 })).pauseReason).toContain(
    'RATCHET_ALLOW_NETWORK',
  );
  await project.json('eval keyless.yaml --limit 1');
  expect(provider.requests.map(({ headers }) => headers.authorization)).toEqual([
    'Bearer model-key',
    'Bearer model-key',
    undefined,
  ]);
  expect((await project.ratchet('worker', { TEMPORAL_API_KEY: 'wrong-key' })).code).toBe(1);
});
