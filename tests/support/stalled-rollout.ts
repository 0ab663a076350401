import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { clusterFor } from './cluster';
import { Project, ROOT } from './project';
import { chatCompletion, mockProvider } from './provider';
import { latch, until } from './waiting';

export const KEY = 'sk-real-0123456789';
export const TURNS = 10;

/** Each is ten turns that write a file each and append to a log, so that a lost or doubled turn shows. */
export const AGENTS = {
  'the built-in tool agent': { model: 'openai/mock', tools: true },
  'a hook that replies with state': { command: ['node', 'turns.cjs'] },
  'a script that uses the openai client': {
    command: ['node', 'client.cjs'],
    io: 'text',
    files: ['node_modules'],
  },
};

const SCRIPTS = {
  'turns.cjs': `
    const { turn, state } = JSON.parse(require('fs').readFileSync(0));
    const messages = state ?? [{ role: 'user', content: 'Go.' }];
    const headers = { authorization: 'Bearer ' + process.env.OPENAI_API_KEY };
    fetch(process.env.OPENAI_BASE_URL + '/chat/completions', { method: 'POST', headers, body: JSON.stringify({ model: 'mock', messages }) })
      .then((response) => response.json())
      .then(({ choices: [{ message }] }) => {
        require('child_process').execSync(message.content);
        console.log(JSON.stringify(turn === 9 ? { output: 'done' } : { state: [...messages, message] }));
      });`,
  'client.cjs': `
    const client = new (require('openai').OpenAI)();
    (async () => {
      const messages = [{ role: 'user', content: 'Go.' }];
      for (let turn = 0; turn < 10; turn++) {
        let content = '';
        if (turn % 2) content = (await client.chat.completions.create({ model: 'mock', messages })).choices[0].message.content;
        else for await (const chunk of await client.chat.completions.create({ model: 'mock', messages, stream: true })) content += chunk.choices[0].delta.content ?? '';
        require('child_process').execSync(content);
        messages.push({ role: 'assistant', content });
      }
      console.log('done');
    })();`,
};

function streamOf(text) {
  const chunks = [
    ...[text.slice(0, 5), text.slice(5)].map((content) => ({ choices: [{ delta: { content } }] })),
    { choices: [{ delta: {}, finish_reason: 'stop' }] },
    { choices: [], usage: { prompt_tokens: 20, completion_tokens: 5 } },
  ];
  return {
    headers: { 'content-type': 'text/event-stream' },
    body: `${chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join('')}data: [DONE]\n\n`,
  };
}

/** Starts one rollout on a worker, and holds the model's reply in turn 6. No two replies are alike. */
export async function stalledRollout(agent) {
  const stall = latch();
  const provider = await mockProvider(async ({ json }, number) => {
    const turn = json.messages.filter(({ role }) => role === 'assistant').length;
    if (number === 7) await stall.opened;
    const command = `echo ${number} >file-${turn}; echo ${turn} >>log`;
    if (json.tools)
      return turn === TURNS ? 'done' : chatCompletion(null, { toolCalls: [['shell', { command }]] });
    return json.stream ? streamOf(command) : command;
  });
  const config = {
    data: { train: 'tasks.csv', validation: 'other.csv' },
    confirm: false,
    artifacts: { prompt: { initial: 'Work.' } },
    agent,
    scorer: { command: ['sh', '-c', 'echo 1; cat log file-* | xargs'], io: 'text' },
    sandbox: { image: 'ratchet-test/node', timeoutSeconds: 60 },
  };
  const project = new Project({
    ...SCRIPTS,
    'ratchet.yaml': config,
    'tasks.csv': 'input\na\n',
    'other.csv': 'input\nb\n',
  });
  cpSync(join(ROOT, 'node_modules/openai'), join(project.folder, 'node_modules/openai'), {
    recursive: true,
    filter: (path) => !/\.(m?ts|map|mjs)$/.test(path),
  });

  const { startWorker } = await clusterFor(project);
  const rolloutWorker = () => startWorker('rollout', { OPENAI_BASE_URL: provider.url, OPENAI_API_KEY: KEY });
  const [first] = await Promise.all([rolloutWorker(), startWorker('control')]);
  const evaluation = project.json('eval');
  await Promise.race([
    until(() => provider.requests.length === 7),
    evaluation.then((early) => Promise.reject(new Error(JSON.stringify(early)))),
  ]);
  return { project, provider, first, rolloutWorker, evaluation, release: stall.open };
}
