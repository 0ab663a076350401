import { InputError } from '../../core/errors';
import type { Score } from '../../core/scorers/score';
import type { FileTree } from '../../infra/sandbox/file-tree';
import type { JobResult } from '../../infra/sandbox/sandbox';

/** So that a plain `pytest` writes a report. A `--junitxml` of its own comes later, and wins. */
export const REPORTING_ENV = { PYTEST_ADDOPTS: '--junitxml=.ratchet-junit.xml -p no:cacheprovider' };

/** The JUnit reports that a test run wrote, or else printed. One that was there before it is somebody's forgery. */
export async function scoreTestRun(
  before: FileTree,
  { files, stdout, stderr, exitCode }: JobResult,
): Promise<Score | undefined> {
  const { scoreReports } = await import('../../core/scorers/junit.js');
  const written = [...(files ?? [])]
    .filter(([path, { content }]) => path.endsWith('.xml') && !before.get(path)?.content.equals(content))
    .map(([, { content }]) => content.toString());
  const score = scoreReports(written, exitCode) ?? scoreReports([stdout], exitCode);
  if (score === undefined && /^\S{1,200}: No module named pytest$/.test(stderr.trim())) {
    throw new InputError(`the tests can't run in this sandbox: ${stderr.trim()}`);
  }
  return score;
}
