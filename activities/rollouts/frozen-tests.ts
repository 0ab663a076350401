import type { Contents } from '../../core/artifacts/artifact';
import { hashValue } from '../../infra/store/hashing';
import type { Step } from '../metering/paid-step';
import { environmentOf, runInSandbox } from '../sandboxes/run-in-sandbox';
import { REPORTING_ENV, scoreTestRun } from '../sandboxes/test-reports';
import { mountedArtifacts, tampering } from '../../infra/runs/workspaces';

/** Why a candidate may not be rolled out at all. Each snapshot's tests run once, and the journal keeps the answer. */
export async function failedTests(step: Step, contents: Contents): Promise<string | undefined> {
  for (const [artifact, { tests, mount }] of Object.entries(step.spec.artifacts)) {
    if (tests === undefined) continue;
    const id = hashValue([step.spec.cacheScope, await environmentOf(step), contents]);
    const failure = await step.meter.once({ id, part: `tests-${artifact}` }, async (signal) => {
      const workspace = await mountedArtifacts(step, contents);
      const argv = ['/bin/sh', '-c', 'cd "./$0" && exec "$@"', mount, ...tests];
      const result = await runInSandbox(step, { argv, workspace, env: REPORTING_ENV, signal });
      if (result.files === undefined) return result.crash ?? null;
      const report = await scoreTestRun(workspace, result);
      // Code under test can exit with status 0 before any test has run.
      const silent =
        report === undefined && tests.some((word) => word.endsWith('pytest'))
          ? 'pytest ended without a report'
          : null;
      return (
        tampering(step, workspace, result.files) ??
        (result.crash === undefined ? silent : (report?.feedback ?? result.crash))
      );
    });
    if (failure !== null) return `the frozen tests of ${artifact} failed: ${failure}`;
  }
  return undefined;
}
