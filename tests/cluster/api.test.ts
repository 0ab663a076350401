import { request } from 'node:http';
import { join } from 'node:path';
import { loadPrompt } from '../../client';
import { ROLES } from '../../client/tenancy/tokens';
import { startApi, tokensFor } from '../support/api';
import { clusterFor } from '../support/cluster';
import { httpServer } from '../support/http-server';
import { Project } from '../support/project';
import { latch, until } from '../support/waiting';
import { hookWorld, rowsOf } from '../support/world';

const READ_RUNS = ['agent', 'operator', 'auditor'];
const READ_LIBRARIES = ['operator', 'promoter', 'auditor'];

/** Who may use each route, stated apart from the server's own table. */
const ALLOWED = {
  'GET /v1/fleet': ['agent', 'operator'],
  ...Object.fromEntries(
    ['runs', 'validations', 'evaluations', 'explanations'].map((path) => [
      `POST /v1/${path}`,
      ['agent', 'operator'],
    ]),
  ),
  ...Object.fromEntries(
    [
      'runs',
      'runs/{id}',
      'runs/{id}/events',
      'runs/{id}/export',
      'runs/{id}/nodes',
      'runs/{id}/report',
      'runs/{id}/tasks',
      'runs/{id}/failures',
      'evaluations/{id}',
      'explanations/{id}',
    ].map((path) => [`GET /v1/${path}`, READ_RUNS]),
  ),
  ...Object.fromEntries(
    ['pause', 'resume', 'cancel', 'update', 'spend-test', 'delete'].map((verb) => [
      `POST /v1/runs/{id}/${verb}`,
      ['operator'],
    ]),
  ),
  ...Object.fromEntries(
    ['', '/{id}/log', '/{id}/cards', '/{id}/diff', '/{id}/approvals', '/{id}/verify'].map((path) => [
      `GET /v1/libraries${path}`,
      READ_LIBRARIES,
    ]),
  ),
  ...Object.fromEntries(
    ['approve', 'reject', 'promote', 'rollback'].map((verb) => [
      `POST /v1/libraries/{id}/${verb}`,
      ['promoter'],
    ]),
  ),
  'GET /v1/libraries/{id}/stable': ROLES,
  'POST /v1/gc': ['operator'],
  'POST /v1/decisions/run': ['agent'],
  'POST /v1/challengers/train': ['agent'],
  'POST /v1/evidence/run': ['operator'],
  'POST /v1/benchmarks/evaluate': ['promoter'],
  'POST /v1/challengers/{id}/promote': ['promoter'],
  'POST /v1/families/{id}/rollback': ['promoter'],
  'GET /v1/families/{id}/champion': READ_LIBRARIES,
  'GET /v1/audit': ['operator', 'auditor'],
  ...Object.fromEntries(
    [
      'stats',
      'genomes',
      'genomes/top',
      'genomes/{id}',
      'lineage/{id}',
      'descendants/{id}',
      'events',
      'tree/{id}',
      'population',
    ].map((path) => [`GET /api/genesis/${path}`, READ_LIBRARIES]),
  ),
};

async function servedCluster(world, lines = [], env = {}) {
  const cluster = new Project();
  const { tokens, text } = tokensFor(...lines);
  cluster.write({ tokens: text });
  const { startWorker } = await clusterFor(cluster);
  const serverEnv = { RATCHET_TOKENS_FILE: join(cluster.folder, 'tokens') };
  const [api] = await Promise.all([
    startApi(cluster, serverEnv),
    startWorker('all', { RATCHET_ALLOW_HTTP: world.url, RATCHET_SANDBOX: 'process', ...env }),
  ]);
  return { cluster, api, tokens, serverEnv };
}

const inline = (world, changes) => ({
  config: world.config({ data: { rows: rowsOf(24, { slices: 1 }) }, ...changes }),
});

test('every route refuses a missing token, a wrong role and another tenant', async () => {
  const world = await hookWorld();
  const { api, tokens, cluster } = await servedCluster(world);
  await api.call('POST', '/v1/runs', { token: tokens.agent, body: { id: 'world', ...inline(world) } });
  const stream = await api.call('GET', '/v1/runs/world/events?after=0', { token: tokens.auditor });

  const { paths } = (await api.call('GET', '/openapi.json')).json;
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
  );
  expect(routes.sort()).toEqual(Object.keys(ALLOWED).sort());
  for (const route of routes) {
    const [method, path] = route.replace('{id}', 'world').split(' ');
    const as = (token) => api.call(method, path, { token });
    const admitted = [];
    // An order would change what the later routes see, and a bad body gets just as far.
    for (const role of ROLES)
      if (
        (
          await api.call(method, path, {
            token: tokens[role],
            body: method === 'POST' ? { unknown: 1 } : undefined,
          })
        ).status !== 403
      )
        admitted.push(role);
    const [missing, unknown, rival] = [await as(), await as('ratchet_unknown'), await as(tokens.rival)];
    expect([route, admitted, missing.status, unknown.json.error.code]).toEqual([
      route,
      ALLOWED[route],
      401,
      'unauthenticated',
    ]);
    expect([route, rival.status === 404, /slice|"world",/.test(rival.text)]).toEqual([
      route,
      // This server has no family, and a family's orders want a body before anything else.
      /\{id\}|genesis|audit|train/.test(route) &&
        !/(challengers|families)\/\{id\}\/(promote|rollback)/.test(route),
      false,
    ]);
  }

  // The same id in another tenant is another run, and its collection leaves this one whole.
  expect((await api.call('GET', '/v1/libraries/world/verify', { token: tokens.auditor })).json.ok).toBe(true);
  expect(
    (await api.call('POST', '/v1/runs', { token: tokens.rival, body: { id: 'world', ...inline(world) } }))
      .json,
  ).toEqual({ id: 'world', created: true });

  const ids = [...stream.text.matchAll(/^id: (\d+)/gm)].map(([, id]) => Number(id));
  const resumed = await api.call('GET', '/v1/runs/world/events', {
    token: tokens.auditor,
    headers: { 'last-event-id': '2' },
  });
  // A stream that lasts long enough holds keep-alive comments too.
  const [whole, rest] = [stream, resumed].map(({ text }) => text.replace(/^:\n\n/gm, ''));
  expect([ids, whole.endsWith(rest), rest.slice(0, 6)]).toEqual([
    ids.map((_, index) => index + 1),
    true,
    'id: 3\n',
  ]);

  cluster.write({ tokens: tokensFor().text });
  await until(async () => (await api.call('GET', '/v1/runs', { token: tokens.agent })).status === 401);
  expect(api.output.stderr).not.toContain(tokens.agent);
});

test('idempotency keys, tenant budgets, limits and uploads', async () => {
  const stall = latch();
  const world = await hookWorld({ agent: () => stall.opened });
  const { api, tokens } = await servedCluster(world, [
    { tenant: 'acme', budget: { calls: 1000 } },
    { tenant: 'rival', budget: { usd: 1 } },
  ]);
  const post = (path, body, key) =>
    api.call('POST', `/v1/${path}`, { token: tokens.all, body, headers: key && { 'idempotency-key': key } });
  const run = (name, calls) => inline(world, { name, budget: { calls } });

  const first = await post('runs', run('a', 300), 'key');
  expect([first.json.created, (await post('runs', run('a', 300), 'key')).json]).toEqual([true, first.json]);
  expect((await post('runs', run('b', 300), 'key')).json.error.code).toBe('key-reused');

  const racing = await Promise.all(['b', 'c', 'd'].map((name) => post('runs', run(name, 400))));
  expect(racing.map(({ status }) => status).sort()).toEqual([200, 402, 402]);
  expect(
    (await post(`runs/${first.json.id}/update`, { budget: { calls: 601 } })).json.error.message,
  ).toContain('at most 600');
  expect((await post('runs', inline(world, { budget: { minutes: 1 } }))).status).toBe(402);
  const free = inline(world, {
    agent: { model: 'mock', baseUrl: world.url, price: { input: 0, output: 0 } },
    budget: { usd: 1 },
  });
  expect(
    (await api.call('POST', '/v1/runs', { token: tokens.rival, body: free })).json.error.message,
  ).toContain('own prices');
  // What a run did not spend comes back when it ends.
  await post(`runs/${first.json.id}/cancel`);
  const last = await post('runs', run('e', 590));
  expect(last.status).toBe(200);

  const outside = new Project({ 'private.csv': 'input,expected\nprivate,x\n' });
  const refusals = [
    await post('validations', inline(world, { data: { path: join(outside.folder, 'private.csv') } })),
    await post('validations', { ...inline(world), files: [{ path: '../escaped', base64: '' }] }),
    await post('runs', '{"config": '),
    await post('gc', { dryRun: 'x'.repeat(100_000) }),
    await post(`runs/${last.json.id}/delete`),
    await api.call('GET', '/v1/nothing'),
  ];
  expect(refusals.map(({ status, json }) => [status, Object.keys(json.error)])).toEqual(
    [400, 400, 400, 413, 400, 404].map((status) => [status, ['code', 'message']]),
  );
  expect([refusals[0].json.error.message, refusals[4].json.error.message].join()).toMatch(
    /not among the uploaded files.*has not finished/,
  );
  expect((await api.call('GET', '/metrics')).text).toContain(
    'ratchet_http_requests_total{route="/v1/runs",status="402"} 4',
  );
});

test('the command works through the API alone, and a submitted run needs the laptop no more', async () => {
  const [stall, notices] = [latch(), []];
  const world = await hookWorld({ agent: () => stall.opened });
  const receiver = await httpServer(({ json }) =>
    notices.push(json) === 1 ? { status: 503, json: {} } : { json: {} },
  );
  const { api, tokens, cluster, serverEnv } = await servedCluster(world, [], {
    RATCHET_ALLOW_HTTP: `${world.url},${receiver}`,
  });
  const remote = { RATCHET_URL: api.url, RATCHET_TOKEN: tokens.all };
  const changes = {
    artifacts: { rules: { strategy: 'append-rules', path: 'rules.md' } },
    proposer: { module: './hooks/propose.mjs#propose' },
    notify: { http: receiver },
  };
  const files = {
    ...world.files(changes, rowsOf(24, { slices: 1 })),
    'rules.md': 'Rules\n',
    'hooks/propose.mjs':
      "import { rule } from './rule.mjs'; export const propose = () => (console.log('noise'), { proposal: rule });",
    'hooks/rule.mjs': "export const rule = 'Handle slice 0.';",
  };
  const laptop = new Project(files, remote);
  const { id } = JSON.parse((await laptop.ratchet('submit')).stdout);
  laptop.write({ 'hooks/rule.mjs': 'gone', 'tasks.csv': 'gone' });

  const desk = new Project(files, remote);
  await desk.json('status --require confirmed', { code: 5 });
  const watching = desk.json(`watch ${id} --require confirmed`);
  await until(() => api.output.stderr.includes('/events'));
  await api.kill();
  stall.open();
  await startApi(cluster, serverEnv, `--port ${new URL(api.url).port}`);
  expect(await watching).toMatchObject({ verdict: 'confirmed' });
  await until(() => notices.length === 2);
  expect(notices[1]).toMatchObject({ id, status: 'completed', verdict: 'confirmed', test: { after: 1 } });

  await desk.json('export --to .');
  expect(desk.read('rules.md')).toBe('Rules\n- Handle slice 0.\n');
  const asApp = { url: api.url, token: tokens.app, maxAgeSeconds: 0 };
  expect(await loadPrompt('world', asApp)).toBe(desk.read('rules.md'));
  expect((await desk.json('tasks')).tasks.map(({ split }) => split)).toContain('train');
  expect((await desk.json('compare 1 stable --limit 2')).gain).toBe(1);
  expect((await desk.json('rollback --by ops')).entry.by).toBe('lead for ops');
  expect(await desk.ratchet('promote', { RATCHET_TOKEN: tokens.auditor })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('roles promoter'),
  });
  expect(await loadPrompt('world', asApp)).toBe('Rules\n');
  expect([
    (await desk.json('gc')).kept > 0,
    (await desk.json('verify')).ok,
    (await desk.json('list')).length,
  ]).toEqual([true, true, 1]);
  expect((await desk.json(`delete ${id}`)).records).toBeGreaterThan(0);
});

test('with no tokens it serves loopback alone, checks Host and Origin, and limits the rate', async () => {
  const project = new Project();
  expect(await project.ratchet('serve --host 0.0.0.0')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('loopback alone'),
  });
  expect(await project.ratchet('submit')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('needs a cluster'),
  });
  const api = await startApi(project, {}, '--port 0 --rate-limit 3');
  const statusWith = (headers) =>
    new Promise((resolve) =>
      request(`${api.url}/v1/fleet`, { headers }, (response) => resolve(response.resume().statusCode)).end(),
    );
  expect([
    await statusWith({ host: 'rebound.example' }),
    await statusWith({ origin: 'http://other.example' }),
    await statusWith({ origin: api.url }),
  ]).toEqual([403, 403, 200]);
  expect((await api.call('GET', '/v1/fleet')).json).toMatchObject({ control: true, slots: 8 });
  expect([await statusWith({}), (await api.call('GET', '/v1/runs')).json.error.code]).toEqual([
    200,
    'rate-limited',
  ]);
  expect([(await api.kill('SIGTERM')).code, project.server()]).toEqual([0, undefined]);
});
