// Installs the working tree as users would, from a tarball and from a git URL, and uses it.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { buildIfStale, root } from './prepare-checkout.mjs';

const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'ratchet-package-')));
const names = JSON.parse(fs.readFileSync(join(root, 'tests/package/public-names.json'), 'utf8'));
const isThorough = Boolean(process.env.RATCHET_TEST_THOROUGH);
const started = Date.now();

/** No key, cluster or store of this machine's reaches the installed command. */
const INHERITED = ['PATH', 'HOME', 'XDG_CACHE_HOME', 'RATCHET_CACHE', 'RATCHET_TEMPORAL_CLI'];
const NEEDED = [
  'LICENSE',
  'README.md',
  'dist/workflow-bundle.js',
  'dist/workflow-bundle.lean.js',
  'docs/api.md',
  'python/pyproject.toml',
  'python/ratchet_hooks/py.typed',
  'ratchet.schema.json',
  'scenario.schema.json',
];
const LITTER = [
  ...(isThorough ? ['dist/client/removed.js'] : []),
  'examples/ticket-router/.env',
  'examples/ticket-router/.ratchet/store/record.json',
  'examples/workspace/node_modules/left/index.js',
  'python/.mypy_cache/cache.json',
  'python/ratchet_hooks/__pycache__/hooks.pyc',
];
const CLUTTER = /(^|\/)(\.|__pycache__|node_modules)|^(python\/)?tests\/|^scripts\/|(?<!\.d)\.tsx?$/;

async function run(cwd, [program, ...args], env = process.env) {
  try {
    return (await promisify(execFile)(program, args, { cwd, env, maxBuffer: 2 ** 26, timeout: 600_000 }))
      .stdout;
  } catch (error) {
    // The message has the command and its stderr, but the compiler complains on stdout.
    throw new Error(`In ${cwd}: ${error.message}\n${error.stdout}`);
  }
}

function passed(what) {
  console.log(`ok after ${Math.round((Date.now() - started) / 1000)} s: ${what}`);
}

function write(path, text) {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, text);
}

function filesUnder(folder) {
  return fs
    .readdirSync(folder, { recursive: true })
    .filter((file) => !file.startsWith('node_modules/') && fs.statSync(join(folder, file)).isFile())
    .sort();
}

/** A repository whose one commit is the working tree, so that changes are checked before they are committed. */
async function copyWorkingTree() {
  const copy = join(scratch, 'source');
  const files = await run(root, ['git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  for (const file of files.split('\0').filter((name) => name && fs.existsSync(join(root, name))))
    fs.cpSync(join(root, file), join(copy, file));
  const git = [
    'git',
    '-c',
    'user.name=check',
    '-c',
    'user.email=check@localhost',
    '-c',
    'commit.gpgSign=false',
  ];
  for (const args of [['init'], ['add', '--all'], ['commit', '--message', 'Check']])
    await run(copy, [...git, ...args]);
  return copy;
}

async function packLittered(source) {
  fs.symlinkSync(join(root, 'node_modules'), join(source, 'node_modules'));
  for (const file of LITTER) write(join(source, file), 'litter');
  // Packing builds afresh, which takes longer than all the rest.
  if (!isThorough) fs.cpSync(join(root, 'dist'), join(source, 'dist'), { recursive: true });
  const pack = ['npm', 'pack', '--json', ...(isThorough ? [] : ['--ignore-scripts'])];
  const [{ filename, files, size }] = JSON.parse(await run(source, pack));
  const paths = files.map(({ path }) => path);
  assert.deepEqual(
    NEEDED.filter((path) => !paths.includes(path)),
    [],
    'the tarball lacks files',
  );
  assert.deepEqual(
    paths.filter((path) => LITTER.includes(path) || CLUTTER.test(path)),
    [],
    'the tarball has clutter',
  );
  passed(`a littered tree packs clean: ${paths.length} files, ${(size / 1e6).toFixed(1)} MB`);
  return join(source, filename);
}

async function install(name, spec, ...flags) {
  const project = join(scratch, name);
  fs.mkdirSync(project);
  // Without the prefix, npm would install into any project that it found above this folder.
  await run(project, [
    'npm',
    'install',
    '--prefix',
    '.',
    '--prefer-offline',
    '--no-audit',
    '--no-fund',
    ...flags,
    spec,
  ]);
  passed(`${name}: installs`);
  return project;
}

async function checkCommand(name, project) {
  const env = Object.fromEntries(INHERITED.map((variable) => [variable, process.env[variable]]));
  const ratchet = (...args) =>
    run(project, [join(project, 'node_modules/.bin/ratchet'), ...args], {
      ...env,
      RATCHET_KEYS: join(project, 'keys'),
    });
  await ratchet('init');
  const [, schema] = /\$schema=(\S+)/.exec(fs.readFileSync(join(project, 'ratchet.yaml'), 'utf8'));
  assert.equal(schema, './node_modules/agent-ratchet/ratchet.schema.json');
  assert.ok(fs.existsSync(resolve(project, schema)));
  const { status, verdict } = JSON.parse(await ratchet('run', '--budget', 'calls=600', '--json'));
  assert.deepEqual({ status, verdict }, { status: 'completed', verdict: 'confirmed' });
  passed(`${name}: "ratchet init && ratchet run" confirms a gain`);
}

async function checkImports(name, project) {
  const values = names.values.join(', ');
  write(
    join(project, 'imports.mjs'),
    `import assert from 'node:assert/strict';
    import { createRequire } from 'node:module';
    import { ${values} } from 'agent-ratchet';
    const require = createRequire(import.meta.url);
    for (const [name, value] of Object.entries({ ${values} })) {
      assert.equal(typeof value, 'function', name);
      assert.equal(require('agent-ratchet')[name], value, name);
    }
    for (const name of ['ratchet', 'scenario']) assert.ok(require(\`agent-ratchet/\${name}.schema.json\`).title);`,
  );
  await run(project, [process.execPath, 'imports.mjs']);
  passed(`${name}: import and require give the same library`);
}

async function checkTypes(name, project, { module, moduleResolution = module, endings, skipLibCheck }) {
  const consumer = fs.readFileSync(join(root, 'tests/package/consumer.ts'), 'utf8');
  const files = endings.map((ending) => `consumer.${ending}`);
  for (const file of files)
    write(
      join(project, file),
      `${consumer}export type { ${names.types.join(', ')} } from 'agent-ratchet';\n`,
    );
  const compilerOptions = {
    module,
    moduleResolution,
    target: 'es2022',
    lib: ['es2022'],
    types: [],
    strict: true,
    skipLibCheck,
    skipDefaultLibCheck: true,
    noEmit: true,
  };
  write(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions, files }));
  await run(project, [process.execPath, join(root, 'node_modules/typescript/bin/tsc')]);
  passed(`${name}: the types hold with ${moduleResolution} resolution, in ${files.join(' and ')}`);
}

async function check(name, spec, { flags = [], compilers }) {
  const project = await install(name, await spec, ...flags);
  await checkCommand(name, project);
  await checkImports(name, project);
  for (const compiler of compilers) await checkTypes(name, project, compiler);
  return filesUnder(join(project, 'node_modules/agent-ratchet'));
}

try {
  buildIfStale();
  const source = await copyWorkingTree();
  // Settled, so that nothing is still at work in the scratch folder when it is removed.
  const results = await Promise.allSettled([
    check('tarball', packLittered(source), {
      // Later versions of npm skip dependencies' install scripts unless they are told otherwise. And every dependency
      // must support this Node: light-my-request, which only Fastify uses, is held back in package.json for that.
      flags: ['--ignore-scripts', '--engine-strict'],
      compilers: [
        // Checking the declarations themselves is slow, and once is enough.
        { module: 'node16', endings: ['mts', 'cts'], skipLibCheck: false },
        ...(isThorough ? [{ module: 'nodenext', endings: ['mts', 'cts'], skipLibCheck: true }] : []),
      ],
    }),
    // It installs and builds everything a second time.
    ...(isThorough
      ? [
          check('git', `git+${pathToFileURL(source)}`, {
            compilers: [
              { module: 'preserve', moduleResolution: 'bundler', endings: ['ts'], skipLibCheck: true },
            ],
          }),
        ]
      : []),
  ]);
  const failures = results.filter(({ status }) => status === 'rejected');
  for (const { reason } of failures) console.error(reason.message);
  if (failures.length > 0) process.exitCode = 1;
  else
    for (const { value } of results.slice(1))
      assert.deepEqual(value, results[0].value, 'the two installs have different files');
} finally {
  fs.rmSync(scratch, { recursive: true, force: true });
}
