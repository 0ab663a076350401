// What the chart and the compose file render to. scripts/check-deployment runs it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { parse, parseAllDocuments } from 'yaml';

const EXTERNAL = 'temporal.address=temporal:7233,store.url=s3://bucket/prefix,existingSecret=keys';
const TRIAL = 'trial.enabled=true,temporal.address=,store.url=';
const COMPONENTS = ['control', 'rollout', 'api'];

const output = (program, args, env) => execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe', env });
const byName = (items) => Object.fromEntries(items.map((item) => [item.name, item]));

function render(...settings) {
  const flags = [EXTERNAL, ...settings].flatMap((setting) => ['--set', setting]);
  const text = output('helm', [
    'template',
    'ratchet',
    'helm/ratchet',
    '--namespace=team',
    '--kube-version=1.29.0',
    ...flags,
  ]);
  const documents = parseAllDocuments(text);
  assert.deepEqual(
    documents.flatMap(({ errors }) => errors),
    [],
  );
  const objects = documents.map((document) => document.toJS());
  const all = (kind) => objects.filter((object) => object?.kind === kind);
  const find = (kind, component) =>
    all(kind).find(({ metadata }) => metadata.name === `ratchet-${component}`);
  const pod = (component) => find('Deployment', component).spec.template.spec;
  return { all, find, pod, env: (component) => byName(pod(component).containers[0].env) };
}

test('by default no pod has any privilege, and each has only its own secrets', () => {
  const { pod, env, all } = render();
  for (const component of COMPONENTS) {
    const { containers, initContainers, volumes } = pod(component);
    assert.equal(containers[0].securityContext.runAsNonRoot, true);
    assert.equal(initContainers, undefined);
    assert.deepEqual(volumes, [{ name: 'tmp', emptyDir: {} }]);
    assert.equal(env(component).TEMPORAL_ADDRESS.value, 'temporal:7233');
    assert.equal(env(component).RATCHET_STORE.value, 's3://bucket/prefix');
    assert.equal('OPENAI_API_KEY' in env(component), component === 'rollout');
    assert.equal('RATCHET_TOKENS' in env(component), component === 'api');
  }
  assert.equal(all('PodDisruptionBudget').length, 3);
  assert.deepEqual([...all('StatefulSet'), ...all('Secret')], []);
});

test("the rollout workers' settings reach them", () => {
  const { pod, env, find } = render(
    'rollout.replicas=3,rollout.slots=20,rollout.graceSeconds=300,rollout.nodeSelector.pool=sandboxes',
    'rollout.rateLimits.openai=2000000,rollout.rateLimits.anthropic=100,allow.http={https://a,https://b}',
    'sandbox.engine=sidecar',
  );
  assert.equal(find('Deployment', 'rollout').spec.replicas, 3);
  assert.ok(
    ['--slots=20', '--grace-seconds=300'].every((flag) => pod('rollout').containers[0].args.includes(flag)),
  );
  assert.ok(pod('rollout').terminationGracePeriodSeconds > 300);
  assert.deepEqual(pod('rollout').nodeSelector, { pool: 'sandboxes' });
  assert.equal(env('rollout').RATCHET_SANDBOX_SLOTS.value, '20');
  assert.equal(env('rollout').RATCHET_RATE_LIMITS.value, 'anthropic=100,openai=2000000');
  assert.equal(env('control').RATCHET_ALLOW_HTTP.value, 'https://a,https://b');
});

test('each engine is given to the rollout pods alone', () => {
  const sidecar = render('sandbox.engine=sidecar');
  assert.equal(sidecar.pod('rollout').initContainers[0].restartPolicy, 'Always');
  const socket = render('sandbox.engine=socket,sandbox.socket.group=999');
  assert.equal(byName(socket.pod('rollout').volumes).engine.hostPath.path, '/var/run/docker.sock');
  assert.deepEqual(socket.pod('rollout').securityContext.supplementalGroups, [999]);
  const remote = render(
    'sandbox.engine=remote,sandbox.remote.host=tcp://engine:2376,sandbox.remote.tlsSecret=tls',
  );
  assert.equal(remote.env('rollout').DOCKER_HOST.value, 'tcp://engine:2376');
  assert.equal(
    remote.env('rollout').DOCKER_CERT_PATH.value,
    byName(remote.pod('rollout').containers[0].volumeMounts).engine.mountPath,
  );
  for (const { pod } of [sidecar, socket, remote])
    assert.doesNotMatch(JSON.stringify([pod('control'), pod('api')]), /engine|DOCKER|privileged/);
});

test("Temporal's certificates are where the variables say", () => {
  const { pod, env } = render(
    'temporal.tls.enabled=true,temporal.tls.caSecret=ca,temporal.tls.clientSecret=client',
  );
  for (const component of COMPONENTS) {
    const mounts = byName(pod(component).containers[0].volumeMounts);
    const variables = env(component);
    assert.equal(variables.TEMPORAL_TLS.value, 'true');
    assert.equal(
      variables.TEMPORAL_TLS_SERVER_CA_CERT_PATH.value,
      `${mounts['temporal-ca'].mountPath}/ca.crt`,
    );
    assert.equal(
      variables.TEMPORAL_TLS_CLIENT_KEY_PATH.value,
      `${mounts['temporal-client'].mountPath}/tls.key`,
    );
  }
});

test('the keyrings are where RATCHET_KEYS says, and only their group may read them', () => {
  const { pod, env } = render('keysSecret=keyrings,sandbox.engine=socket,sandbox.socket.group=999');
  for (const component of COMPONENTS) {
    const { containers, volumes, securityContext } = pod(component);
    assert.equal(env(component).RATCHET_KEYS.value, byName(containers[0].volumeMounts).keys.mountPath);
    assert.deepEqual(byName(volumes).keys.secret, { secretName: 'keyrings', defaultMode: 0o440 });
    assert.equal(securityContext.fsGroup, containers[0].securityContext.runAsGroup);
  }
  assert.deepEqual(pod('rollout').securityContext.supplementalGroups, [999]);
});

test('scaling by the queue lets control workers, and no other pod, resize the rollout workers alone', () => {
  const { find } = render('autoscaling.kind=queue,autoscaling.maxReplicas=4');
  assert.deepEqual(find('Role', 'control').rules, [
    {
      apiGroups: ['apps'],
      resources: ['deployments/scale'],
      resourceNames: ['ratchet-rollout'],
      verbs: ['get', 'patch'],
    },
  ]);
  const hasToken = (name) => JSON.stringify(find('Deployment', name)).includes('serviceAccountToken"');
  assert.deepEqual(['control', 'rollout', 'api'].map(hasToken), [true, false, false]);
  assert.equal(find('Deployment', 'rollout').spec.replicas, undefined);
});

test('an autoscaler follows busy slots, and an upgrade leaves its count alone', () => {
  const hpa = render('autoscaling.kind=hpa,rollout.replicas=2');
  const { minReplicas, metrics } = hpa.find('HorizontalPodAutoscaler', 'rollout').spec;
  assert.equal(minReplicas, 2);
  assert.deepEqual(
    metrics.map(({ pods }) => [pods.metric.name, pods.target.averageValue]),
    [['ratchet_slots_busy', '6000m']],
  );
  const keda = render(
    'autoscaling.kind=keda,autoscaling.keda.prometheusAddress=http://prometheus:9090',
    'monitoring.serviceMonitor=true,rollout.slots=3',
  );
  const { query, threshold } = keda.find('ScaledObject', 'rollout').spec.triggers[0].metadata;
  assert.equal(query, 'sum(ratchet_slots_busy{namespace="team",service="ratchet-rollout"})');
  assert.equal(threshold, '2.25');
  for (const { find } of [hpa, keda]) assert.equal(find('Deployment', 'rollout').spec.replicas, undefined);
});

test("a trial's servers are the ones in use, and closed to other pods", () => {
  const { env, find } = render(TRIAL);
  assert.equal(env('api').TEMPORAL_ADDRESS.value, 'ratchet-temporal:7233');
  assert.equal(env('api').AWS_SECRET_ACCESS_KEY.valueFrom.secretKeyRef.name, 'ratchet-store');
  for (const server of ['temporal', 'store']) {
    assert.ok(find('StatefulSet', server) && find('Service', server));
    const [{ from }] = find('NetworkPolicy', server).spec.ingress;
    assert.equal(from[0].podSelector.matchLabels['app.kubernetes.io/instance'], 'ratchet');
  }
});

test('network policies narrow as asked', () => {
  assert.deepEqual(render().find('NetworkPolicy', 'rollout').spec.policyTypes, ['Ingress']);
  const { find } = render(
    'networkPolicy.apiFrom[0].ipBlock.cidr=10.0.0.0/8,networkPolicy.egress[0].ports[0].port=443',
  );
  assert.deepEqual(find('NetworkPolicy', 'api').spec.ingress, [
    { ports: [{ port: 8080 }], from: [{ ipBlock: { cidr: '10.0.0.0/8' } }] },
  ]);
  const { policyTypes, egress } = find('NetworkPolicy', 'rollout').spec;
  assert.deepEqual([policyTypes, egress.at(-1)], [['Ingress', 'Egress'], { ports: [{ port: 443 }] }]);
});

test('what is switched off is not rendered', () => {
  const { all } = render(
    'api.enabled=false,existingSecret=,networkPolicy.enabled=false,disruptionBudget.enabled=false,serviceAccount.name=own',
  );
  assert.equal(all('Deployment').length, 2);
  assert.deepEqual(['NetworkPolicy', 'PodDisruptionBudget', 'ServiceAccount'].flatMap(all), []);
});

test("the rules and the dashboard are rendered whole, and the dashboard's queries parse", () => {
  const { all, find } = render(
    'monitoring.serviceMonitor=true,monitoring.rules=true,monitoring.dashboard=true',
  );
  assert.deepEqual(
    all('PrometheusRule')[0].spec,
    parse(readFileSync('helm/ratchet/files/alerts.yaml', 'utf8')),
  );
  assert.deepEqual(
    all('ServiceMonitor')[0].spec.endpoints.map(({ port }) => port),
    find('Service', 'rollout').spec.ports.map(({ name }) => name),
  );
  const { panels } = JSON.parse(find('ConfigMap', 'dashboard').data['ratchet.json']);
  const rules = panels
    .flatMap(({ targets }) => targets)
    .map(({ expr }, index) => ({ record: `query${index}`, expr: expr.replaceAll('$__rate_interval', '5m') }));
  const folder = mkdtempSync(join(tmpdir(), 'ratchet-dashboard-'));
  try {
    writeFileSync(join(folder, 'rules.json'), JSON.stringify({ groups: [{ name: 'dashboard', rules }] }));
    output('promtool', ['check', 'rules', join(folder, 'rules.json')]);
  } finally {
    rmSync(folder, { recursive: true });
  }
});

for (const [setting, message] of [
  ['temporal.address=', /set temporal.address/],
  ['existingSecret=', /RATCHET_TOKENS/],
  ['store.url=file:///data', /store.url/],
  ['rollout.replica=3', /replica/],
  ['trial.enabled=true', /its own Temporal/],
  ['temporal.tls.caSecret=ca', /tls.enabled/],
  ['sandbox.engine=remote', /sandbox.remote.host/],
  ['sandbox.image=python', /sandbox.engine/],
  ['autoscaling.kind=keda', /prometheusAddress/],
  ['autoscaling.kind=hpa,rollout.replicas=0', /the minimum/],
]) {
  test(`${setting} is refused`, () =>
    assert.throws(
      () => render(setting),
      ({ stderr }) => message.test(stderr),
    ));
}

test("compose gives providers' keys to rollout workers alone, and opens only the API, on loopback", () => {
  const env = {
    PATH: process.env.PATH,
    STORE_PASSWORD: 'password',
    RATCHET_TOKENS: '{}',
    OPENAI_API_KEY: 'key',
  };
  const { services } = parse(output('docker-compose', ['--file=infra/compose.yaml', 'config'], env));
  const having = (check) => Object.keys(services).filter((name) => check(services[name]));
  assert.deepEqual(
    having(({ environment }) => environment.OPENAI_API_KEY),
    ['rollout'],
  );
  assert.deepEqual(
    having(({ ports }) => ports),
    ['api'],
  );
  assert.equal(services.api.ports[0].host_ip, '127.0.0.1');
});
