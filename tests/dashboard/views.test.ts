import { pathToFileURL } from 'node:url';
import { describeWithBrowser, openPage, pressByKeyboard, shown, startView } from '../support/browser';
import { MARKUP, openHome } from '../support/stored-home';

/** Each view, something that it must show, and whether users' markup is in it. */
const VIEWS = [
  ['', /waiting[^]*needs approval[^]*rules[^]*confirmed/],
  [
    'runs/rules',
    /What changed[^]*Sealed test[^]*Score against cost[^]*test rows stay hidden[^]*Where the budget went[^]*duplicate/,
    true,
  ],
  ['runs/rules/versions', /The evidence that admitted it[^]*Handle slice/, true],
  ['runs/rules/trials?change=fixed', /Before[^]*fail[^]*After[^]*pass/, true],
  ['runs/rules/proposals?outcome=duplicate', /The same edit was/, true],
  ['runs/tree', /Best node[^]*Guess a large number/, true],
  ['runs/tree/tree?node=3', /Node 3[^]*ValueError[^]*guess = 3/, true],
  ['runs/population', /The champion's fitness/],
  ['runs/population/lineage', /generation 0[^]*champion[^]*thorough/],
  ['runs/population/debates', /The debate tree[^]*Is it safe[^]*criticises/, true],
  ['runs/family', /Where the policy looks first[^]*Benched: Sprinter[^]*abstentions \d+ → 0/],
  ['runs/decision', /The search tree[^]*★ canary[^]*no forbidden tags/],
  ['runs/waiting', /waits for approval[^]*Handle slice 0/],
  ['libraries', /contract[^]*relies on extract/],
  ['libraries/contract', /The L1 gate[^]*2 artifacts at once[^]*The oracle passes[^]*date,amount,payee/],
  ['libraries/incidents?record=6', /Promote policy v2 on look 1/, true],
  ['runs/nobody', /There is no run "nobody"/],
];

const background = (page) => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
const injected = (page) =>
  page.evaluate(() => [window.pwned ?? 0, document.querySelectorAll('img, b').length]);

describeWithBrowser('in Chromium', () => {
  test('every view shows its subject, keeps markup as text, and fits a narrow screen', async () => {
    const { origin, url } = await startView(openHome('v1').project);
    const { page, problems } = await openPage(origin, { viewport: { width: 360, height: 700 } });
    await page.goto(url);
    for (const [place, expected, hasMarkup = false] of VIEWS) {
      await page.goto(`${origin}/#/${place}`);
      const text = await shown(page, expected);
      const width = await page.evaluate(() => document.documentElement.scrollWidth);
      expect([place, text.includes(MARKUP), await injected(page), width]).toEqual([
        place,
        hasMarkup,
        [0, 0],
        360,
      ]);
    }
    expect(problems).toEqual([]);
  });

  test('the keyboard leads from the list to where a rollout resumed, and through the charts', async () => {
    const { project, printed } = openHome('v1');
    const { origin, url } = await startView(project);
    const { page } = await openPage(origin, { colorScheme: 'dark' });
    await page.goto(url);
    await pressByKeyboard(page, 'rules');
    const { test, usage } = printed.list.find(({ id }) => id === 'rules');
    const overview = await shown(page, 'Where the budget went');
    expect(overview).toContain(`+${test.gain.toFixed(3)}`);
    expect(
      [...overview.matchAll(/(\d+) · \d+%/g)].reduce((total, [, calls]) => total + Number(calls), 0),
    ).toBe(usage.calls);
    await page.getByRole('group', { name: 'Score against cost' }).press('ArrowRight');
    await shown(page, /at 0 calls: the start/);

    await pressByKeyboard(page, /^Tasks$/);
    await shown(page, 'No task can be shown');
    await pressByKeyboard(page, 'Spend the test rows');
    await pressByKeyboard(page, 'Yes, spend');
    const [, fixed, broken] = /fixed\s*(\d+)\s*broken\s*(\d+)/.exec(await shown(page, 'Transcript'));
    expect((fixed - broken) / test.tasks).toBeCloseTo(test.gain, 9);
    await page.locator('.pair', { hasText: 'slice 1' }).getByRole('link').first().press('Enter');
    expect(await shown(page, 'Resumed here')).toMatch(/Turn 1[^]*Turn 2[^]*Resumed here[^]*Turn 3/);

    await page.goto(`${origin}/#/runs/tree/tree`);
    const best = Number(/Node (\d+)\s/.exec(await shown(page, 'from node'))[1]);
    await page.getByRole('listbox').press('ArrowLeft');
    const { parent } = printed.list
      .find(({ id }) => id === 'tree')
      .tree.outline.find(({ number }) => number === best);
    await page.getByRole('heading', { name: `Node ${parent}` }).waitFor();

    const dark = await background(page);
    await pressByKeyboard(page, 'Theme');
    const light = page.getByRole('button', { name: 'Theme: light' });
    await light.waitFor();
    await page.reload();
    await light.waitFor();
    expect([dark, await background(page)]).toEqual(['rgb(16, 20, 19)', 'rgb(245, 246, 244)']);
  });

  test('a report is one file that needs no server', async () => {
    const { project } = openHome('v1');
    const { page, problems } = await openPage('file://');
    for (const run of ['rules', 'tree', 'population', 'decision']) {
      const { file } = await project.json(`report ${run}`);
      for (const [place, expected, hasMarkup = false] of VIEWS.filter(
        ([each]) => each.split('/')[1] === run,
      )) {
        await page.goto(`${pathToFileURL(file)}#/${place}`);
        const text = await shown(page, expected);
        expect([
          place,
          text.includes(MARKUP),
          await injected(page),
          /Save report|not in the report/.test(text),
        ]).toEqual([place, hasMarkup, [0, 0], false]);
      }
    }
    expect(problems).toEqual([]);

    project.write({ 'notes.html': 'mine' });
    const [again, refused] = [
      await project.ratchet('report rules'),
      await project.ratchet('report rules --to notes.html'),
    ];
    expect([again.code, refused.code, project.read('notes.html')]).toEqual([0, 2, 'mine']);
  });
});
