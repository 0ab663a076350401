import { setTimeout as sleep } from 'node:timers/promises';
import { defaultPayloadConverter } from '@temporalio/common';
import { temporal } from '@temporalio/proto';
import { NOTHING } from '../../core/budget/resources';
import { INSTRUCTION_SIGNAL } from '../../core/run/messages';
import { Project } from '../support/project';
import { historiesOf, temporalFor } from '../support/temporal';
import { ifThorough } from '../support/thorough';
import { latch, until } from '../support/waiting';
import { hookWorld, rowsOf } from '../support/world';

const bytesOf = ({ history }) => Buffer.from(temporal.api.history.v1.History.encode(history).finish());

test.each(['async', ...ifThorough('rounds')])(
  'in %s mode the long workflows continue as new or hand over, lose no message and carry no text',
  async (mode) => {
    // One rule comes only after a commit, or the first loop might find them all and need no successor.
    const world = await hookWorld({
      proposer: ({ rendered, evidence: [{ task }] }) =>
        rendered === '' && task.input.endsWith('slice 0') ? { json: { proposal: null } } : undefined,
    });
    const project = new Project(world.files({ mode, concurrency: 8 }, rowsOf(48, { slices: 4 })));
    const { client } = await temporalFor(project, { 'limit.historyCount.suggestContinueAsNew': 60 });
    const result = await project.json('run');
    expect(result).toMatchObject({
      verdict: 'confirmed',
      test: { after: 1 },
      usage: { calls: world.calls.length },
    });
    expect((await project.json('log --cards')).length).toBe(result.usage.proposals);

    const executions = await historiesOf(client);
    const continued = executions
      .filter(({ status }) => status === 'CONTINUED_AS_NEW')
      .map(({ type }) => type);
    expect(continued).toEqual(expect.arrayContaining(['evolution', 'merge']));
    expect(executions.filter(({ type }) => type === 'asyncLoop').length > 1).toBe(mode === 'async');
    expect(
      executions.some((each) => each.type === 'asyncLoop' && bytesOf(each).includes('"relayed":[{')),
    ).toBe(mode === 'async');
    expect(executions.filter(({ workflowId }) => !workflowId.startsWith('default/'))).toEqual([]);
    expect(executions.filter((execution) => bytesOf(execution).includes('slice '))).toEqual([]);
  },
);

test('[thorough] a long comparison continues as new, and scores each task once', async () => {
  // Slow enough for each step to hold only a few tasks.
  const world = await hookWorld({ agent: () => sleep(350) });
  const project = new Project(world.files({ concurrency: 1 }, rowsOf(48)));
  const { client } = await temporalFor(project, { 'limit.historyCount.suggestContinueAsNew': 30 });
  expect([(await project.json('eval --split train')).tasks.length, world.calls.length]).toEqual([24, 24]);
  expect((await historiesOf(client)).filter(({ type }) => type === 'trial').length).toBeGreaterThan(1);
});

test('[thorough] a merge workflow that is terminated mid-run is rebuilt from the ledger', async () => {
  const stall = latch();
  const world = await hookWorld({
    agent: async (_, { calls }) => void (calls.length > 70 && (await stall.opened)),
  });
  const project = new Project(world.files());
  const { client } = await temporalFor(project);
  const run = project.json('run');
  await until(() => world.calls.length > 70);
  await client.workflow.getHandle('default/libraries/world').terminate();
  stall.open();
  expect(await run).toMatchObject({ verdict: 'confirmed', test: { after: 1 } });
  expect(await project.json('verify')).toMatchObject({ ok: true });
});

test('a search obeys an instruction that reached it before its first task', async () => {
  const stall = latch();
  const world = await hookWorld({ agent: () => stall.opened });
  const project = new Project(world.files({ budget: { calls: 40 } }));
  const { client } = await temporalFor(project);
  const run = project.json('run');
  await until(() => world.calls.length > 0);
  const { history } = await until(async () =>
    (await historiesOf(client)).find(({ type }) => type === 'asyncLoop'),
  );
  const started = history.events[0].workflowExecutionStartedEventAttributes;
  const input = defaultPayloadConverter.fromPayload(started.input.payloads[0]);

  // A copy of the search, whose reports go to no run.
  const grant = { add: NOTHING, number: input.lease.account.grantsSeen + 1, directive: 'cancel' };
  const copy = await client.workflow.signalWithStart('asyncLoop', {
    workflowId: 'copy',
    taskQueue: started.taskQueue.name,
    args: [{ ...input, lease: { ...input.lease, run: { ...input.lease.run, id: 'none' } } }],
    signal: INSTRUCTION_SIGNAL,
    signalArgs: [{ grant, guidance: input.guidance }],
  });
  await copy.result();
  expect((await copy.describe()).status.name).toBe('COMPLETED');
  stall.open();
  await run;
});
