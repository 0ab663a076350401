import { join } from 'node:path';
import { defaultPayloadConverter } from '@temporalio/common';
import { range } from '../../core/collections';
import { settle } from '../../core/merge/card';
import { verifyLedger } from '../../infra/ledger/verify';
import { FolderStore } from '../../infra/store/folder-store';
import { signalMerge } from '../../infra/temporal/merge-workflow';
import { clusterFor } from '../support/cluster';
import { cardFor, JOIN, ledgerIn, LIBRARY, storeRuns, verdictOn } from '../support/library';
import { Project } from '../support/project';
import { historiesOf } from '../support/temporal';

const CARDS = 5000;
const BACKLOG = 48;

/** The test stands in for a run: it reads the notices from the history of a workflow that no worker serves. */
async function* noticesTo(client, run) {
  const { workflowId } = await client.workflow.start('standIn', {
    workflowId: `default/runs/${run}`,
    taskQueue: 'nobody',
  });
  yield { events: [] };
  for (let nextPageToken; ;) {
    const page = await client.workflowService.getWorkflowExecutionHistory({
      namespace: 'default',
      execution: { workflowId },
      waitNewEvent: true,
      nextPageToken,
    });
    ({ nextPageToken } = page);
    for (const { workflowExecutionSignaledEventAttributes: signal } of page.history.events) {
      if (signal) yield defaultPayloadConverter.fromPayload(signal.input.payloads[0]).notice;
    }
  }
}

test('[thorough] 5,000 cards pass through one merge workflow, each decided once, in histories of under 10,000 events', async () => {
  const project = new Project();
  const { client, startWorker } = await clusterFor(project);
  const store = new FolderStore(join(project.folder, 'store'));
  await storeRuns(
    ['run'],
    { artifacts: { rules: { strategy: 'keyed-rules' } }, policies: { fusion: 'union', staleness: 'full' } },
    store,
  );
  await startWorker('control');

  const [ledger, submitted, settled] = [ledgerIn(store), [], []];
  let [sequence, tickets] = [0, 0];
  for await (const { head, events } of noticesTo(client, 'run')) {
    const requests = sequence === 0 ? [JOIN] : [];
    settled.push(...events.flatMap(({ settlements = [] }) => settlements));
    if (settled.length >= CARDS) break;
    for (const { ticket } of events.filter((event) => event.ticket)) {
      const decision = ++tickets % 10 === 0 ? 'reject' : 'accept';
      requests.push(
        verdictOn(ticket, decision, tickets % 7 === 0 ? settle(ticket.cards.slice(1), 'screened-out') : []),
      );
    }
    const room = head ? Math.min(CARDS, settled.length + BACKLOG) - submitted.length : 0;
    const cards = await Promise.all(
      range(room, submitted.length).map((number) =>
        cardFor(ledger.archive, head, [['rules', `k${number % 60}`, `k${number % 60}: ${number}`]]),
      ),
    );
    submitted.push(...cards.map(({ id }) => id));
    if (cards.length > 0) requests.push({ type: 'cards', cards });
    if (requests.length === 0) continue;
    const envelope = { run: 'run', sequence: ++sequence, requests };
    for (const message of sequence % 5 === 0 ? [envelope, envelope] : [envelope])
      await signalMerge(client, LIBRARY, message);
  }

  expect(settled.map(({ card }) => card).sort()).toEqual(submitted.sort());
  const committed = [];
  for await (const { record } of ledger.history()) committed.push(...(record.entry.cards ?? []));
  expect(committed.sort()).toEqual(
    settled
      .filter(({ outcome }) => outcome === 'committed')
      .map(({ card }) => card)
      .sort(),
  );
  expect(await verifyLedger(ledger)).toMatchObject({ ok: true, prepared: 0 });

  const lengths = (await historiesOf(client))
    .filter(({ type }) => type === 'merge')
    .map(({ history }) => history.events.length);
  expect(lengths.length).toBeGreaterThan(1);
  expect(Math.max(...lengths)).toBeLessThan(10_000);
}, 400_000);
