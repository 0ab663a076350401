import { Runtime, Worker } from '@temporalio/worker';
import { installRuntime, workflowBundle } from '../../workers/runtime';
import { readRecording, recordings } from '../support/recorded-histories';

beforeAll(() => installRuntime());
afterAll(() => Runtime.instance().shutdown());

test.each(recordings())("today's workflows replay the histories in %s", async (name) => {
  const [histories, errors] = [readRecording(name), []];
  for await (const { error } of Worker.runReplayHistories({ workflowBundle: workflowBundle() }, histories))
    errors.push(error?.message);
  expect(errors).toEqual(histories.map(() => undefined));
  expect(errors.length).toBeGreaterThan(2);
});
