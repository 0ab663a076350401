import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { startApi, tokensFor } from '../support/api';
import { describeWith } from '../support/sandboxes';
import { familyConfig, familyProject, incidents, onePath } from '../support/scenarios';

const COMMANDS = {
  probe: { command: ['sh', '-c', 'echo "$0" | tee seen; [ "$0" != down ]'], arguments: '[\\w;$() ]+' },
};

async function served(decide, ...lines) {
  const [project, { tokens, text }] = [familyProject(decide), tokensFor(...lines)];
  await project.json('keys rotate receipts');
  const api = await startApi(project, { RATCHET_TOKENS: text }, '--port 0 --decisions ratchet.yaml');
  const post = (role, path, body, headers) =>
    api.call('POST', `/v1${path}`, { token: tokens[role], body, headers });
  const get = async (role, path) => (await api.call('GET', `/v1${path}`, { token: tokens[role] })).json;
  return { project, post, get };
}

const problemIn = ({ status, json }) => `${status} ${json.error?.message}`;

test('[thorough] the server refuses to start without tokens, keys, enough hidden scenarios or a real sandbox', async () => {
  const project = familyProject({ commands: COMMANDS });
  const RATCHET_TOKENS = tokensFor().text;
  const start = async (env) => {
    const { code, stderr } = await project.ratchet('serve --port 0 --decisions ratchet.yaml', env);
    return `${code} ${stderr}`;
  };
  expect(await start({})).toMatch(/^2 .*needs tokens/);
  expect(await start({ RATCHET_TOKENS })).toMatch(/^2 .*no keyring for receipts/);
  await project.json('keys rotate receipts');
  expect(await start({ RATCHET_TOKENS, RATCHET_SANDBOX: 'process' })).toMatch(/^2 .*is no boundary/);
  project.write({ 'hidden.jsonl': incidents('hidden.jsonl').slice(0, 4) });
  expect(await start({ RATCHET_TOKENS })).toMatch(/^2 .*no challenger could win on 4 hidden scenarios/);
});

test('decide, train, benchmark, promote, roll back and audit, within the tenant and its budget', async () => {
  const { project, post, get } = await served({}, { tenant: 'rival', budget: { calls: 20 } });
  const key = { 'idempotency-key': 'first-decision' };
  const before = (await post('agent', '/decisions/run', { scenario: 'incident-2' }, key)).json;
  expect(before).toMatchObject({ abstained: true, reward: -0.25, trajectory: [] });
  expect((await post('agent', '/decisions/run', { scenario: 'incident-2' }, key)).json).toEqual(before);
  expect(problemIn(await post('agent', '/decisions/run', { scenario: 'incident-101' }))).toMatch(
    /^404 .*no training scenario/,
  );
  const upload = { config: familyConfig() };
  expect(problemIn(await post('agent', '/runs', upload))).toMatch(/^400 .*one of the server's families/);

  const { challenger_id, promotion_report } = (await post('all', '/challengers/train', {})).json;
  expect(promotion_report.experience).toBe(17);
  const benchmark = (await post('promoter', '/benchmarks/evaluate', { challenger_id })).json;
  expect(benchmark).toMatchObject({
    confirmed: true,
    passed: 16,
    total: 16,
    candidate_fingerprint: challenger_id,
  });
  expect(JSON.stringify(benchmark)).not.toContain('incident-1');

  const promote = (role) =>
    post(role, `/challengers/${challenger_id}/promote`, {
      reason: 'better',
      hidden_benchmark_receipt_id: benchmark.receipt_id,
    });
  expect(problemIn(await promote('all'))).toMatch(/^400 .*lead trained this challenger/);
  expect(problemIn(await promote('rival'))).toMatch(/^400 .*no such receipt/);
  expect(
    problemIn(await post('promoter', '/libraries/incidents/promote', { receipt: benchmark.receipt_id })),
  ).toMatch(/^400 .*families/);
  const hidden = project.read('hidden.jsonl');
  project.write({ 'hidden.jsonl': incidents('hidden.jsonl').slice(1) });
  expect(problemIn(await promote('promoter'))).toMatch(
    /^400 .*hidden scenarios or their settings have changed/,
  );
  project.write({ 'hidden.jsonl': hidden });
  const raced = await Promise.all([promote('promoter'), promote('promoter')]);
  expect(raced.map(({ status }) => status).sort()).toEqual([200, 400]);

  expect((await get('auditor', '/families/incidents/champion')).champion).toMatchObject({
    policy: challenger_id,
    generation: 1,
  });
  expect((await get('rival', '/families/incidents/champion')).champion).toMatchObject({
    policy: before.model_version,
    generation: 0,
  });
  expect((await post('agent', '/decisions/run', { scenario: 'incident-2' })).json).toMatchObject({
    abstained: false,
    model_version: challenger_id,
  });
  const { champion } = (await post('promoter', '/families/incidents/rollback', { reason: 'drill' })).json;
  expect(champion).toMatchObject({ policy: before.model_version, generation: 2 });

  const { events } = await get('auditor', '/audit');
  expect(
    events.map(({ entry }) => [entry.kind, entry.by].join(' ').trim()).filter((each) => each !== 'open'),
  ).toEqual([
    ...['decision the-agent', 'lease lead', 'challenger', 'look', 'confirmation'],
    ...['promote the-promoter', 'decision the-agent', 'rollback the-promoter'],
  ]);
  expect((await get('operator', '/audit?after=2&limit=3')).events).toEqual(events.slice(2, 5));
  expect((await get('rival', '/audit')).events).toEqual([]);
  expect(problemIn(await post('rival', '/challengers/train', { episodes: 21 }))).toMatch(/^402 /);
});

describeWith('bubblewrap')('evidence', () => {
  test('[thorough] counts only with a valid receipt, and once', async () => {
    const { project, post } = await served({ commands: COMMANDS });
    const probe = (role, word) =>
      post(role, '/evidence/run', { command_id: 'probe', arguments: [word], artifacts: ['seen'] });
    const citing = (reference) =>
      post('agent', '/decisions/run', { scenario: onePath({ A: { evidence: [reference] } }) });
    const cite = ({ json }) => citing(`receipt://${json.receipt_id}`);

    const [up, down, foreign] = await Promise.all([
      probe('operator', 'up; $(id)'),
      probe('operator', 'down'),
      probe('rival', 'up'),
    ]);
    expect(up.json).toMatchObject({
      outcome: 'passed',
      output: 'up; $(id)\n',
      artifacts: { seen: expect.stringMatching(/^[\da-f]{64}$/) },
    });
    expect(problemIn(await probe('operator', '--force'))).toMatch(/^400 .*does not allow the argument/);
    expect(problemIn(await post('operator', '/evidence/run', { command_id: 'sh' }))).toMatch(
      /^400 .*not in decide.commands/,
    );

    const decided = await Promise.all([citing('trace://mine'), cite(down), cite(up)]);
    expect(decided.map(({ json }) => json.status)).toEqual(['abstained', 'abstained', 'committed']);
    expect(problemIn(await cite(up))).toMatch(/^400 .*used before/);
    const issued = (tenant) => join(project.home, 'store', tenant, 'receipts/issued');
    cpSync(issued('rival'), issued('acme'), { recursive: true });
    expect(problemIn(await cite(foreign))).toMatch(/^400 .*another tenant/);

    project.write({
      'ratchet.yaml': familyConfig({ commands: COMMANDS, receiptSeconds: { evidence: 0.001 } }),
    });
    expect(problemIn(await cite(await probe('operator', 'up')))).toMatch(/^400 .*has expired/);
  });
});
