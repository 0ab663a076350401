// What a run changed, what still fails, and its tasks, on a run of 5,000.
import { pathToFileURL } from 'node:url';
import { parse } from 'csv-parse/sync';
import { range } from '../../core/collections';
import { describeWithBrowser, openPage, pressByKeyboard, shown, startView } from '../support/browser';
import { Project } from '../support/project';

const MARKUP = '<img src=x onerror="window.pwned=1"><b>x</b>';
const FORMULA = '=HYPERLINK("x")';

/** Rules fix slices 0 and 1, and nothing fixes 2 and 3. Without its rule, slice 0 answers with markup, and 1 with a formula. */
const HOOKS = `
const WRONG = ${JSON.stringify([MARKUP, FORMULA, 'team 3', MARKUP])};
const sliceOf = ({ input }) => Number(input.at(-1));
export function agent({ task, rendered }) {
  const slice = sliceOf(task);
  const output = slice < 2 && rendered.includes('slice ' + slice) ? 'team ' + slice : WRONG[slice];
  return { output, usage: { tokens: 10, usd: 0.001 } };
}
export const propose = ({ evidence: [{ task }] }) =>
  ({ proposal: sliceOf(task) < 2 ? 'Handle slice ' + sliceOf(task) + ' ' + WRONG[0] : null });
`;

async function largeRun() {
  const project = new Project({
    'hooks.mjs': HOOKS,
    'tasks.json': range(5000).map((row) => ({
      input: `task ${row} of slice ${row % 4}`,
      expected: `team ${row % 4}`,
    })),
    'ratchet.yaml': {
      data: { path: 'tasks.json' },
      artifacts: { rules: { strategy: 'append-rules' } },
      agent: { module: './hooks.mjs#agent' },
      proposer: { module: './hooks.mjs#propose' },
      budget: { calls: 1600 },
    },
  });
  expect(await project.json('run --id large')).toMatchObject({ verdict: 'confirmed' });
  return project;
}

describeWithBrowser('in Chromium', () => {
  test('[thorough] the page and the report tell the story of a large run, on a desktop and a phone, by keyboard', async () => {
    const project = await largeRun();
    await project.json('spend-test large');
    const { tasks } = await project.json('tasks large');
    const cells = parse((await project.ratchet('tasks large --csv')).stdout).flat();
    expect([MARKUP, FORMULA, `'${FORMULA}`].map((text) => cells.includes(text))).toEqual([true, false, true]);
    const count = (keeps) => tasks.filter(keeps).length.toLocaleString('en-US');
    const [fixed, confused] = [
      count(({ change }) => change === 'fixed'),
      count(({ failure }) => failure === 'team 2 taken for team 3'),
    ];

    const { origin, url } = await startView(project, ['large']);
    const report = pathToFileURL((await project.json('report large')).file).href;
    for (const [address, allowed, width] of [
      [url, origin, 1280],
      [url, origin, 360],
      [report, 'file://', 360],
    ]) {
      const { page, problems } = await openPage(allowed, { viewport: { width, height: 800 } });
      const see = async (expected) => {
        const text = await shown(page, expected);
        const state = await page.evaluate(() => [
          window.pwned ?? 0,
          document.querySelectorAll('img, b').length,
          document.documentElement.scrollWidth,
        ]);
        expect([expected, state]).toEqual([expected, [0, 0, width]]);
        return text;
      };
      await page.goto(address);
      expect(await see(/Transcript/)).toMatch(
        /What changed[^]*Score against cost[^]*dollars[^]*What still fails[^]*Tasks before and after/,
      );
      const edits = await page.locator('.explained .edit').allInnerTexts();
      expect(edits).toEqual(
        Array(2).fill(expect.stringMatching(/Handle slice [01] <img[^]*\+\d\.\d{3} \[\S+, \S+\]/)),
      );

      await pressByKeyboard(page, /^Failures$/);
      await see(/Confusion matrix/);
      await pressByKeyboard(page, `team 2 taken for team 3: ${confused.replace(',', '')}`);
      expect(await see(/Only: team 2 taken for team 3/)).toMatch(new RegExp(`failing\\s*${confused}\\s`));
      await pressByKeyboard(page, 'Show every kind');
      await pressByKeyboard(page, new RegExp(`^fixed\\s*${fixed}$`));
      await page.getByRole('searchbox').pressSequentially('hyperlink');
      await page.locator('.pair', { hasText: MARKUP }).first().waitFor({ state: 'detached' });
      expect(await see(FORMULA)).toMatch(/slice 1[^]*Before[^]*=HYPERLINK[^]*After[^]*team 1/);
      await pressByKeyboard(page, /^Transcript of task .*, before$/, true);
      expect(await see('Turn by turn')).toContain(FORMULA);
      await pressByKeyboard(page, 'All tasks');
      await see(/Page 1 of/);
      expect([await page.getByRole('searchbox').inputValue(), problems]).toEqual(['hyperlink', []]);
    }
  });
});
