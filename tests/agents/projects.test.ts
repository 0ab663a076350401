// A command agent in its own folder, with its own environment.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { mapValues } from '../../core/collections';
import { filesUnder, Project } from '../support/project';
import { mockProvider } from '../support/provider';
import { describeWith } from '../support/sandboxes';
import { csvOf, rowsOf, ruleFor } from '../support/world';

const CONFIG = {
  data: { path: 'tasks.csv' },
  artifacts: { prompt: { path: 'prompts/plan.md' } },
  agent: { command: ['python3', 'agent.py'], io: 'text' },
  proposer: { model: 'mock' },
};

const LIBRARY = `
import json, os
from urllib.request import Request, urlopen

def ask(prompt, text):
    body = {"model": "mock", "messages": [{"role": "system", "content": prompt}, {"role": "user", "content": text}]}
    headers = {"authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
    request = Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", json.dumps(body).encode(), headers)
    return json.load(urlopen(request))["choices"][0]["message"]["content"]
`;

function projectWith(files, changes, env) {
  return new Project(
    {
      'ratchet.yaml': { ...CONFIG, ...changes },
      'tasks.csv': csvOf(rowsOf(32, { slices: 1 })),
      'prompts/plan.md': 'Make a plan for it.',
      ...files,
    },
    { OPENAI_BASE_URL: 'http://127.0.0.1:9/v1', ...env },
  );
}

function addVenv(project) {
  execFileSync('python3', ['-m', 'venv', '--without-pip', '.venv'], { cwd: project.folder });
  const [version] = readdirSync(join(project.folder, '.venv/lib'));
  project.write({ [`.venv/lib/${version}/site-packages/chat.py`]: LIBRARY });
}

const outputOf = async (project) =>
  (await project.json('eval --limit 1')).tasks.map((task) => task.output || task.feedback)[0];

describeWith('bubblewrap')('under bubblewrap', () => {
  test('a two-step agent runs unmoved in its venv, and the proposer edits the prompt that its trace blames', async () => {
    const provider = await mockProvider(({ system, user }) => {
      if (user.includes('<failure>')) {
        const blamed = /Step 2 \((\w+)\) got: [^]*?a plan for task[^]*?It gave: fail/.exec(user)?.[1];
        return `<fault>${blamed}</fault><proposal>${ruleFor(user)}</proposal>`;
      }
      return system.startsWith('Make a plan') ? `a plan for ${user}` : undefined;
    });
    const project = projectWith(
      {
        'prompts/act.md': 'Carry the plan out.',
        'agent.py': 'from steps import solve\nprint(solve(input()))',
        'steps.py': `from pathlib import Path\nfrom chat import ask\n
def solve(text):
    plan = ask((Path(__file__).parent / "prompts" / "plan.md").read_text(), text)
    return ask(open("prompts/act.md").read(), plan)`,
      },
      {
        artifacts: { plan: { path: 'prompts/plan.md' }, act: { path: 'prompts/act.md' } },
        agent: { command: ['.venv/bin/python', 'agent.py'], io: 'text' },
        search: { allowExamples: false },
        concurrency: 2,
        budget: { calls: 80 },
      },
      { OPENAI_BASE_URL: provider.url },
    );
    addVenv(project);
    const { verdict, artifacts } = await project.json('run');

    expect(verdict).toBe('confirmed');
    expect(mapValues(artifacts, ({ rendered }) => rendered.includes('Handle slice 0.'))).toEqual({
      plan: false,
      act: true,
    });
  });

  test('it sees no key, answer or variable that the config does not name, and can write to no installation', async () => {
    const hidden = ['.env', 'credentials.json', 'answers.csv', 'private/notes.txt'];
    const project = projectWith(
      {
        ...Object.fromEntries(hidden.map((name) => [name, 'X=hidden-text'])),
        '.gitignore': 'private/',
        'settings.json': '{}',
        'agent.py': `import chat, json, os
print(json.dumps({
    "files": sorted(os.path.join(folder, name) for folder, _, names in os.walk("../support") for name in names),
    "variables": [os.environ.get(name) for name in ("REGION", "SHOP_TOKEN", "OTHER")],
    "writes": os.access(chat.__file__, os.W_OK),
    "original": os.path.exists(os.path.join(chat.__file__.split("/.venv")[0], "tasks.csv")),
}))`,
      },
      { sandbox: { passEnv: ['REGION', 'SHOP_TOKEN'] } },
      { REGION: 'eu-north-1', SHOP_TOKEN: 'shop-0123456789', OTHER: 'x' },
    );
    addVenv(project);

    expect(JSON.parse(await outputOf(project))).toEqual({
      files: ['agent.py', 'prompts/plan.md', 'settings.json'].map((name) => `../support/${name}`),
      variables: ['eu-north-1', '[redacted]', null],
      writes: false,
      original: false,
    });
    const stored = filesUnder(join(project.home, 'store')).map((path) =>
      project.read(path.slice(project.folder.length)),
    );
    expect(stored.filter((text) => /hidden-text|shop-0123456789/.test(text))).toEqual([]);
  });

  test('a Node agent finds its node_modules', async () => {
    const files = {
      'node_modules/word/index.js': 'module.exports = "found"',
      'agent.js': 'console.log(require("word"))',
    };
    expect(await outputOf(projectWith(files, { agent: { command: ['node', 'agent.js'], io: 'text' } }))).toBe(
      'found',
    );
  });

  test('validate starts the agent, shows its whole traceback, and pays for nothing', async () => {
    const provider = await mockProvider();
    const files = { 'agent.py': 'import steps', 'steps.py': 'import chat\nchat.ask("", "")' };
    const project = projectWith(files, {}, { OPENAI_BASE_URL: provider.url });
    const { code, stderr } = await project.ratchet('validate');
    expect(code).toBe(2);
    expect(stderr).toMatch(/Traceback[^]*agent\.py[^]*steps\.py[^]*No module named 'chat'/);

    addVenv(project);
    expect((await project.json('validate')).warnings).toEqual([]);
    expect(provider.requests).toEqual([]);
  });
});

describeWith('docker')('under Docker', () => {
  const WHEEL = 'word-1.0-py3-none-any.whl';
  const wheel = Buffer.from(
    zipSync(
      mapValues(
        {
          'word.py': 'TEXT = "installed"',
          'word-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: word\nVersion: 1.0\n',
          'word-1.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
          'word-1.0.dist-info/RECORD': '',
        },
        (text) => new Uint8Array(Buffer.from(text)),
      ),
    ),
  );
  const onImage = (name) => ({
    RATCHET_SANDBOX: 'docker',
    RATCHET_SANDBOX_IMAGE: `ratchet-test/${name}`,
    RATCHET_ALLOW_NETWORK: 'false',
  });
  const built = () => execFileSync('docker', ['images', '--quiet', 'ratchet-environment']).toString();

  test('[thorough] requirements.txt builds an environment once, and what can not be installed is named', async () => {
    const files = {
      'requirements.txt': `-e .\nwheels/${WHEEL}\n`,
      [`wheels/${WHEEL}`]: wheel,
      'agent.py': 'import word\nprint(word.TEXT)',
    };
    const project = projectWith(files, {}, onImage('python'));
    expect(await outputOf(project)).toBe('installed');

    const images = built();
    project.write({ 'agent.py': 'import word' });
    expect([(await project.json('validate')).warnings, built()]).toEqual([[], images]);

    project.write({ 'requirements.txt': '--no-index\nabsent-package\n' });
    const { code, stderr } = await project.ratchet('run');
    expect([code, stderr]).toEqual([2, expect.stringMatching(/could not be installed[^]*absent-package/)]);
  });

  test('[thorough] so does package.json', async () => {
    const files = {
      'package/package.json': { name: 'word', version: '1.0.0' },
      'package/index.js': 'module.exports = 1',
      'package.json': { dependencies: { word: 'file:word.tgz' } },
      'agent.js': 'require("word")',
    };
    const project = projectWith(
      files,
      { agent: { command: ['node', 'agent.js'], io: 'text' } },
      onImage('node'),
    );
    execFileSync('tar', ['-czf', 'word.tgz', 'package'], { cwd: project.folder });
    expect((await project.json('validate')).warnings).toEqual([]);
  });
});
