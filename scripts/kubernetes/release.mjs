import { copyFileSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { METHODS, writeConfig } from '../../bench/chaos/methods.mjs';
import { create, kubectl, loadImages, run } from './cluster.mjs';

const here = fileURLToPath(new URL('.', import.meta.url));
const chart = join(here, '../../helm/ratchet');
const scratch = process.env.RIG_DIR;
const HELM_FLAGS = ['--wait', '--timeout=6m'];

/** The rig has no provisioner. */
function volume(name) {
  const path = join(scratch, name);
  mkdirSync(path);
  const anyNode = { matchExpressions: [{ key: 'kubernetes.io/hostname', operator: 'Exists' }] };
  return {
    apiVersion: 'v1',
    kind: 'PersistentVolume',
    metadata: { name },
    spec: {
      capacity: { storage: '10Gi' },
      accessModes: ['ReadWriteOnce'],
      local: { path },
      nodeAffinity: { required: { nodeSelectorTerms: [anyNode] } },
    },
  };
}

function values({ engine, slots, origin, key }) {
  const socket = new URL(process.env.DOCKER_HOST).pathname;
  // So that a whole fleet fits on a small node.
  const resources = { requests: { cpu: '50m', memory: '128Mi' } };
  return {
    image: { repository: 'local/ratchet', tag: 'latest' },
    existingSecret: 'ratchet',
    keysSecret: 'ratchet-keys',
    allow: { http: [origin] },
    control: { resources },
    rollout: {
      slots,
      resources,
      env: [
        { name: 'OPENAI_BASE_URL', value: `${origin}/v1` },
        { name: 'RATCHET_SECRET_WORKER', value: `Bearer ${key}` },
      ],
    },
    sandbox: {
      engine,
      image: 'local/sandbox',
      sidecar: { image: 'local/dind', resources },
      socket: { path: socket, group: statSync(socket).gid },
    },
    trial: { enabled: true, temporal: { image: 'local/temporal' }, store: { image: 'local/minio' } },
  };
}

/** Returns the API's token. */
export async function install(settings) {
  const { key } = settings;
  await loadImages('local/ratchet', 'local/temporal', 'local/minio', 'local/dind');
  const createToken = 'token create --tenant check --role operator --role auditor --json'.split(' ');
  const { token, entry } = JSON.parse(await run('docker', ['run', '--rm', 'local/ratchet', ...createToken]));
  await create(volume('first'), volume('second'), {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'ratchet' },
    stringData: { RATCHET_TOKENS: JSON.stringify(entry), OPENAI_API_KEY: key },
  });
  const makeKeyring = 'ratchet keys rotate receipts >&2 && cat /tmp/.config/ratchet/keys/receipts.json';
  const keyring = await run('docker', ['run', '--rm', '--entrypoint=sh', 'local/ratchet', '-c', makeKeyring]);
  await create({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'ratchet-keys' },
    stringData: { 'receipts.json': keyring },
  });
  await run(
    'helm',
    ['install', 'ratchet', chart, '--values=-', ...HELM_FLAGS],
    JSON.stringify(values(settings)),
  );
  return token;
}

export const upgrade = (setting) =>
  run('helm', ['upgrade', 'ratchet', chart, '--reuse-values', '--set', setting, ...HELM_FLAGS]);

function writeProject(folder, origin) {
  mkdirSync(folder);
  for (const method of Object.keys(METHODS)) writeConfig(folder, `${method}-check`, origin);
  copyFileSync(join(here, 'agent.py'), join(folder, 'agent.py'));
  const rows = Array.from({ length: 4000 }, (_, row) => `question ${row},${row % 4 ? 'yes' : 'no'}\n`);
  writeFileSync(join(folder, 'tasks.csv'), `input,expected\n${rows.join('')}`);
  const config = {
    name: 'check',
    data: { path: 'tasks.csv', input: 'input', expected: 'expected' },
    artifacts: { prompt: { strategy: 'append-rules' } },
    agent: { command: ['python3', 'agent.py'] },
    proposer: 'examples',
    budget: { calls: 20_000 },
  };
  writeFileSync(join(folder, 'ratchet.json'), JSON.stringify(config));
}

/** A user's machine: a pod with the project's files and a token, and no way to Temporal or the store but the API. */
export async function startClient(token, origin) {
  const path = join(scratch, 'project');
  writeProject(path, origin);
  const container = {
    name: 'client',
    image: 'local/ratchet',
    imagePullPolicy: 'Never',
    command: ['sleep', '86400'],
    workingDir: '/project',
    env: [
      { name: 'RATCHET_URL', value: 'http://ratchet-api:8080' },
      { name: 'RATCHET_TOKEN', value: token },
    ],
    volumeMounts: [{ name: 'project', mountPath: '/project', readOnly: true }],
  };
  await create({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'client' },
    spec: {
      enableServiceLinks: false,
      containers: [container],
      volumes: [{ name: 'project', hostPath: { path } }],
    },
  });
  await kubectl('wait', '--for=condition=Ready', 'pod/client', '--timeout=2m');
  return (...args) => kubectl('exec', 'client', '--', 'ratchet', ...args);
}
