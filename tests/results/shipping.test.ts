// loadPrompt and load_prompt, which must behave alike.
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { spawn } from 'node:child_process';
import { hashBytes } from '../../infra/store/hashing';
import { afterTest, scratchFolder } from '../support/cleanup';
import { httpServer } from '../support/http-server';
import { ROOT, writeFiles } from '../support/project';
import { openHome } from '../support/stored-home';

/** Each reads a library and its options from a line, and answers with the text or the error. */
const APPLICATIONS = {
  TypeScript: [
    process.execPath,
    '-e',
    `const { loadPrompt } = require(${JSON.stringify(join(ROOT, 'dist/client/ship/load-prompt.js'))});
     require('readline').createInterface(process.stdin).on('line', (line) =>
       loadPrompt(...JSON.parse(line)).catch((error) => 'error: ' + error.message).then((text) => console.log(JSON.stringify(text))));`,
  ],
  Python: [
    'python3',
    '-Buc',
    `import json, re, sys, ratchet
for line in sys.stdin:
    library, options = json.loads(line)
    try:
        text = ratchet.load_prompt(library, **{re.sub("[A-Z]", r"_\\g<0>", key).lower(): value for key, value in options.items()})
    except ratchet.RatchetError as error:
        text = f"error: {error}"
    print(json.dumps(text))`,
  ],
};

const releaseOf = (text, record) => ({
  format: 1,
  library: 'shop',
  record,
  artifacts: { prompt: { version: record, sha256: hashBytes(text), text } },
});

describe.each(Object.entries(APPLICATIONS))('%s', (_, [program, ...args]) => {
  function start(folder) {
    const env = {
      PATH: process.env.PATH,
      PYTHONPATH: join(ROOT, 'python'),
      RATCHET_CACHE: join(folder, 'cache'),
    };
    const child = spawn(program, args, { cwd: folder, env, stdio: ['pipe', 'pipe', 'ignore'] });
    afterTest(() => child.kill());
    const lines = createInterface(child.stdout);
    return async (library, options) => {
      child.stdin.write(`${JSON.stringify([library, options])}\n`);
      return JSON.parse((await once(lines, 'line'))[0]);
    };
  }

  test('it caches, follows stable, and serves the last good version through an outage and a restart', async () => {
    let [reply, asked] = [{ status: 503, json: {} }, 0];
    const url = await httpServer(
      ({ headers }) => (
        asked++,
        headers.authorization === 'Bearer secret' ? reply : { status: 401, json: {} }
      ),
    );
    const folder = scratchFolder();
    writeFiles(folder, { 'lock.json': releaseOf('locked', 2) });
    const load = start(folder);
    const options = { url, token: 'secret', timeoutSeconds: 60 };
    const now = { ...options, maxAgeSeconds: 0 };

    expect(await load('shop', now)).toMatch(/^error: .* answered 503/);
    expect(await load('shop', { ...now, lock: 'lock.json' })).toBe('locked');
    reply = { json: releaseOf('first é', 3) };
    expect(await load('shop', now)).toBe('first é');
    reply = { json: releaseOf('second', 4) };
    expect([await load('shop', { ...options, maxAgeSeconds: 3600 }), asked]).toEqual(['first é', 3]);
    expect(await load('shop', now)).toBe('second');

    const forged = releaseOf('third', 5);
    forged.artifacts.prompt.text = 'cut';
    for (reply of [{ status: 500, json: {} }, { json: { login: true } }, { json: forged }, { hangUp: true }])
      expect(await load('shop', now)).toBe('second');
    const restarted = start(folder);
    expect(await restarted('shop', { ...now, lock: 'lock.json' })).toBe('second');
    expect(await restarted('shop', { ...now, token: 'another' })).toMatch(/^error: .* answered 401/);
  });

  test("it reads the first release's home, and a lock file as an editor saves it", async () => {
    const { project } = openHome('v1');
    await project.json('export rules --lock');
    const { library } = await project.json('status rules');
    const lock = project.read('ratchet.lock.json');
    const [{ text }] = Object.values(JSON.parse(lock).artifacts);
    expect(text).toContain('Handle slice');
    project.write({
      'saved.json': `\ufeff${lock.replaceAll('\n', '\r\n')}`,
      'edited.json': lock.replace('Handle', 'Ignore'),
    });

    const load = start(project.folder);
    expect([await load(library, {}), await load(library, { lock: 'saved.json' })]).toEqual([text, text]);
    expect(await load(library, { lock: 'edited.json' })).toMatch(/^error: .* exported/);
    expect(await load('other', { lock: 'saved.json' })).toMatch(/^error: .* and not other/);
    expect(await load('nobody', {})).toMatch(/^error: library nobody has no stable version/);
    expect(await load('contract', {})).toMatch(/^error: name one of the artifacts/);
  });
});
