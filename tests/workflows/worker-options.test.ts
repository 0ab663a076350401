import { DefaultLogger } from '@temporalio/worker';
import { compileWorkerOptions } from '@temporalio/worker/lib/worker-options';
import { NO_DEADLOCK_DETECTOR } from '../../workers/start-workers';

test("the SDK lets a workflow's turn outlast a worker that is stopped for a month", () => {
  const meter = { withTags: () => meter };
  const options = compileWorkerOptions(
    { taskQueue: 'any', ...NO_DEADLOCK_DETECTOR },
    new DefaultLogger(),
    meter,
  );
  expect(options.isolateExecutionTimeoutMs).toBeGreaterThan(31 * 86_400_000);
});
