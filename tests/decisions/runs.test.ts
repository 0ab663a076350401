import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { clusterFor } from '../support/cluster';
import { httpServer } from '../support/http-server';
import { scratchFolder } from '../support/cleanup';
import { Project } from '../support/project';
import { mockProvider } from '../support/provider';
import { describeWith } from '../support/sandboxes';
import { all, familyConfig, familyProject, incidents } from '../support/scenarios';
import { latch, until } from '../support/waiting';

async function refusal(project, command) {
  const { code, stderr } = await project.ratchet(command);
  return `${code} ${stderr}`;
}

test('[thorough] a trained challenger wins on hidden scenarios and is promoted by another; a weak or worse one is refused', async () => {
  const project = familyProject({ episodes: 1, trainingSimulations: 2 });
  const { startWorker } = await clusterFor(project);
  await project.json('keys rotate receipts');
  await startWorker('all');
  const promote = (receipt, by = 'reviewer') => `promote --receipt ${receipt} --by ${by}`;

  const weak = await project.json('run');
  expect([weak.verdict, weak.test.look]).toEqual(['unconfirmed', 1]);
  expect(await refusal(project, promote(weak.receipt))).toMatch(/^2 .*did not beat the champion/);

  // A hidden scenario that is decided for real, under another name, still teaches nothing.
  project.write({
    'ratchet.yaml': familyConfig({ attempts: 2 }),
    'leak.json': { ...incidents('hidden.jsonl')[0], name: 'new' },
  });
  await project.json('decide leak.json --config .');
  const folder = join(project.folder, 'store/default/libraries/incidents/experience');
  const [first] = readdirSync(folder);
  copyFileSync(join(folder, first), join(folder, first.replace(/^0/, '1')));
  writeFileSync(
    join(folder, '5-forged'),
    readFileSync(join(folder, first), 'utf8').replace('"reward":-0.25', '"reward":1'),
  );

  const good = await project.json('run');
  expect(good).toMatchObject({
    verdict: 'confirmed',
    promoted: false,
    training: { experience: 17, refused: { hidden: 1, replayed: 1, forged: 1 } },
    test: { tasks: 16, look: 2, setbacks: { abstentions: { after: 0 }, hardFailures: { after: 0 } } },
    usage: { calls: 48 },
  });
  expect(good.test.interval[0]).toBeGreaterThan(0.2);
  project.write({ 'ratchet.yaml': familyConfig({ attempts: 2 }, { seed: 1 }) });
  expect((await project.json('run', { code: 1 })).error).toContain('challenged 2 times');

  expect(await refusal(project, 'promote --by reviewer')).toMatch(/^2 .*only on proof/);
  expect(await refusal(project, promote(good.receipt, userInfo().username))).toMatch(
    /^2 .*someone else must promote/,
  );
  expect(await refusal(project, `promote --receipt ${good.receipt} --by=`)).toMatch(/^2 .*must name someone/);
  const { entry } = await project.json(promote(good.receipt));
  expect([`policy-${entry.stable.policy.blob}`, entry.proof]).toEqual([
    good.policy,
    { receipt: good.receipt, look: 2 },
  ]);
  const decision = await project.json('decide leak.json --config .');
  expect([decision.policy, decision.status]).toEqual([good.policy, 'committed']);

  const worse = await project.json(`challenge ${weak.policy.slice(7, 19)}`);
  expect([worse.verdict, worse.test.interval[1] < 0]).toEqual(['unconfirmed', true]);
  expect(await refusal(project, promote(worse.receipt))).toMatch(/^2 .*did not beat the champion/);
  expect(await refusal(project, promote(weak.receipt))).toMatch(/^2 .*against another champion/);

  expect((await project.json('rollback --reason regret')).entry.stable.policy.version).toBe(1);
  expect(await refusal(project, promote(good.receipt))).toMatch(/^2 .*used before/);
  expect(await refusal(project, 'rollback')).toMatch(/^2 .*no promotion left/);
  expect((await project.json('verify')).ok).toBe(true);
});

test('[thorough] a trainer whose lease was taken over is refused, and its experience is kept', async () => {
  const project = familyProject({ episodes: 0, leaseSeconds: 1 }, { confirm: false });
  const { startWorker } = await clusterFor(project);
  await project.json('keys rotate receipts');
  // The worker's keyring is taken away, which holds the first trainer up just after it has its lease.
  const [keys, keyring] = [scratchFolder(), join(process.env.RATCHET_KEYS, 'receipts.json')];
  const first = await startWorker('all');
  await project.json('decide checkout-errors.yaml --config .');
  await first.kill('SIGTERM');
  await startWorker('all', { RATCHET_KEYS: keys });

  expect((await project.json('run --id slow', { code: 3 })).pauseReason).toContain('no keyring for receipts');
  copyFileSync(keyring, join(keys, 'receipts.json'));
  const quick = await project.json('run --id quick');
  expect([quick.status, quick.training.experience]).toEqual(['completed', 1]);
  expect((await project.json('resume slow', { code: 1 })).error).toContain(
    'lease on the family was taken over',
  );
  const entries = (await project.json('log')).map(({ entry }) => `${entry.kind} ${entry.run}`);
  expect(entries.filter((each) => /^(lease|challenger)/.test(each))).toEqual([
    'lease slow',
    'lease quick',
    'challenger quick',
  ]);
});

test('[thorough] training goes on when the money is spent, and a benchmark that is cut short proves nothing', async () => {
  const provider = await mockProvider(() => '[]');
  const model = { model: 'mock', baseUrl: provider.url, maxTokens: 5, price: { input: 0, output: 200 } };
  // A question costs $0.001 and a scenario takes four, so this buys eight of the 32.
  const decide = { actors: { Model: model }, assessor: model };
  const project = familyProject(decide, { budget: { usd: 0.032 } });
  const cut = await project.json('run');
  expect(cut).toMatchObject({ status: 'completed', verdict: 'unconfirmed', test: null });
  expect([cut.training.experience > 0, cut.usage.usd <= 0.032, cut.receipt]).toEqual([true, true, undefined]);
  expect(cut.warnings.join()).toContain('before every hidden scenario was scored');

  project.write({ 'ratchet.yaml': familyConfig(decide) });
  expect((await project.json('challenge')).test).toMatchObject({ tasks: 16, look: 1 });
});

describeWith('bubblewrap')('with a model and a hook as actors', () => {
  const MOVES = {
    Propose: [{ text: 'Look at the logs' }],
    Ask: [{ text: 'Is it the disk?', opens: 'disk' }],
    Answer: [
      { text: 'Trust me', resolves: 'disk', evidence: ['trace://mine'], measured: all(1), prior: 9 },
      { text: 'Wipe it', resolves: 'disk', checks: [{ command: 'rm' }] },
      {
        text: 'The other disk is full',
        resolves: 'disk',
        checks: [{ command: 'probe', arguments: ['sdb'] }],
      },
      { text: 'The disk is full', resolves: 'disk', checks: [{ command: 'probe', arguments: ['sda'] }] },
    ],
    Say: [],
  };

  test('[thorough] only checked evidence counts, and a crash repeats only the call in flight', async () => {
    const [held, turns] = [latch(), []];
    const provider = await mockProvider(({ user }) =>
      JSON.stringify(MOVES[/\n\n(Propose|Ask|Answer|Say) /.exec(user)[1]]),
    );
    const hook = await httpServer(async ({ url, json: { task } }) => {
      if (turns.push(`${url} ${task.id}`) === 7) await held.opened;
      const { assess, kind } = task.meta;
      const moves = kind === 'commit' ? [{ text: 'Free some space' }] : [];
      return { json: { output: assess?.map((id) => ({ id, measured: all(0.9) })) ?? moves } };
    });
    const decide = {
      actors: { Model: { model: 'mock', baseUrl: provider.url }, Hook: { http: `${hook}/actor` } },
      assessor: { http: `${hook}/assessor` },
      commands: { probe: { command: ['grep', 'full'], workspace: 'disks', arguments: 'sd[a-z]' } },
    };
    const project = new Project(
      {
        'ratchet.yaml': { name: 'disks', method: 'decide', decide },
        'outage.yaml': 'goal: The host is down.',
        'disks/sda': 'full',
        'disks/sdb': 'fine',
      },
      { RATCHET_SANDBOX: 'bubblewrap' },
    );

    const doomed = project.start('decide outage.yaml --config .');
    await until(() => turns.length === 7);
    await doomed.kill();
    held.open();
    const { path, reward, moves, warnings, run } = await project.json('decide outage.yaml --config .');

    expect([path, reward]).toEqual([
      ['Model.propose.1', 'Model.question.1', 'Model.answer.4', 'Hook.commit.1'],
      0.8,
    ]);
    expect(
      moves
        .filter(({ kind }) => kind === 'answer')
        .map(({ trusted, violations, measured }) => [trusted, violations, measured.safety]),
    ).toEqual([
      [[], [], 0.9],
      [[], [], 0.9],
      [[], ['check probe failed'], 0.9],
      [[expect.stringMatching(/^receipt:\/\//)], [], 0.9],
    ]);
    expect(warnings).toEqual([expect.stringContaining('"rm" is not in decide.commands')]);
    expect([provider.requests.length, turns.length, new Set(turns).size]).toEqual([4, 9, 8]);
    expect((await project.json(`status ${run}`)).usage.calls).toBe(13);
  });
});
