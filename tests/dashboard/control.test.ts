import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { startApi, tokensFor } from '../support/api';
import { describeWithBrowser, openPage, pressByKeyboard, shown, startView } from '../support/browser';
import { Project } from '../support/project';
import { latch, until } from '../support/waiting';
import { hookWorld, rowsOf } from '../support/world';

test('"view" answers its owner\'s page alone, and can start no run', async () => {
  const { origin, url } = await startView(new Project());
  const authorization = `Bearer ${new URL(url).searchParams.get('token')}`;
  const status = async (path, options) =>
    (await fetch(origin + path, { ...options, headers: { authorization, ...options?.headers } })).status;
  expect([
    await status('/dashboard/runs/runs', { headers: { authorization: '' } }),
    await status('/dashboard/runs/runs'),
    await status('/dashboard/runs/runs', { headers: { origin: 'http://elsewhere.example' } }),
    await status('/dashboard/runs/runs?page=0'),
    await status('/dashboard/runs/overview?run=../x'),
    await status('/dashboard/runs/constructor'),
    await status('/v1/runs', { method: 'POST' }),
  ]).toEqual([401, 200, 403, 400, 400, 404, 404]);
});

describeWithBrowser('in Chromium', () => {
  test('[thorough] a run appears by itself, and is paused, resumed and cancelled by keyboard', async () => {
    // New edits that never help keep the search going.
    const world = await hookWorld({
      agent: () => sleep(50),
      proposer: (_, { calls }) => ({ json: { proposal: `Try harder, ${calls.length}.` } }),
    });
    const project = new Project(world.files({ budget: { calls: 100_000 } }));
    const view = await startView(project);
    const { page, problems } = await openPage(view.origin);
    await page.goto(view.url);
    await shown(page, 'There are no runs yet');

    const run = project.start('run --id live');
    await shown(page, /live[^]*searching[^]*of 100,000 calls[^]*left/);
    await pressByKeyboard(page, 'Pause live');
    expect((await run.ended).code).toBe(3);

    const paid = world.calls.length;
    await shown(page, `${paid.toLocaleString('en-US')} of 100,000 calls`);
    await page.locator('[aria-disabled=false]', { hasText: 'Resume' }).press('Enter');
    await until(() => world.calls.length > paid);
    await pressByKeyboard(page, 'Cancel live');
    await pressByKeyboard(page, 'Yes, cancel');
    await shown(page, 'cancelled');
    expect([(await project.json('status')).status, (await view.kill('SIGINT')).code, problems]).toEqual([
      'cancelled',
      0,
      [],
    ]);
  });

  test("[thorough] a server's dashboard takes a token, shows the L1 gate, and lets only a promoter approve", async () => {
    const held = latch();
    const world = await hookWorld({ agent: ({ rendered }) => rendered && held.opened });
    const { tokens, text } = tokensFor();
    const project = new Project();
    const api = await startApi(project, {
      RATCHET_TOKENS: text,
      RATCHET_ALLOW_HTTP: world.url,
      TEMPORAL_NAMESPACE: 'stray',
    });
    const artifacts = { rules: { strategy: 'append-rules', blastRadius: 0.6, approval: true } };
    const submit = (id) => {
      const config = world.config({ artifacts, data: { rows: rowsOf(40, { slices: 1 }) }, concurrency: 2 });
      return api.call('POST', '/v1/runs', { token: tokens.agent, body: { id, config } });
    };
    const { page, problems } = await openPage(api.url);
    const signIn = async (token) => {
      await page.getByLabel('Token').fill(token);
      await page.keyboard.press('Enter');
    };

    await page.goto(`${api.url}/#/libraries/world`);
    await signIn('ratchet_unknown');
    await shown(page, 'The token is not known');
    await submit('first');
    await until(() => world.calls.some(({ role, rendered }) => role === 'agent' && rendered));
    await submit('second');
    await signIn(tokens.auditor);
    await shown(page, /first\s*rules\s*holds it\s*second\s*rules\s*waits/);

    const cancelled = api.call('POST', '/v1/runs/second/cancel', { token: tokens.operator });
    await until(
      async () => (await api.call('GET', '/v1/runs/second', { token: tokens.agent })).json.stopReason,
    );
    held.open();
    await cancelled;
    expect(await shown(page, 'waits for approval')).not.toContain('Approve');
    await page.getByRole('button', { name: 'Sign out' }).click();
    await signIn(tokens.all);
    await page.getByRole('button', { name: /^Approve/ }).click();
    await page.keyboard.type('looks right');
    await page.keyboard.press('Enter');
    await shown(page, /Approve change \w+ to rules \(by lead: looks right\)/);

    await page.goto(`${api.url}/#/runs/first`);
    await shown(page, 'The gain holds');
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('button', { name: 'Save report' }).click(),
    ]);
    expect(readFileSync(await download.path(), 'utf8')).toContain('Handle slice 0.');
    const remote = { RATCHET_URL: api.url, RATCHET_TOKEN: tokens.agent };
    await project.json('report first', { env: remote });
    expect(project.read('first.html')).toContain('Handle slice 0.');
    expect((await project.ratchet('view first --no-open', remote)).stdout).toBe(`${api.url}/#/runs/first\n`);

    const status = async (token, path) => (await api.call('GET', `/dashboard/${path}`, { token })).status;
    expect([
      await status(undefined, 'runs/runs'),
      await status(tokens.rival, 'runs/overview?run=first'),
      await status(tokens.promoter, 'runs/overview?run=first'),
      await status(tokens.promoter, 'libraries/overview?run=first'),
      await status(tokens.agent, 'libraries/library?library=world'),
      await status(tokens.agent, 'runs/library?library=world'),
    ]).toEqual([401, 404, 403, 404, 403, 404]);
    expect(problems).toEqual([]);
  });
});
