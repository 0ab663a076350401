import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connectClient } from '../../infra/temporal/connection';
import { awaitDevServer, freePort, spawnDevServer } from '../../infra/temporal/dev-server';
import { EmbeddedServer } from '../../infra/temporal/embedded-server';
import { findTemporalCli } from '../../infra/temporal/find-cli';
import { afterTest } from './cleanup';

/** Starts a project's server ahead of its commands, which adopt it, and keeps it up for the test to look into. */
export async function temporalFor(project, settings = {}) {
  const folder = join(project.home, 'temporal');
  mkdirSync(folder, { recursive: true });
  const flags = Object.entries(settings).flatMap((setting) => ['--dynamic-config-value', setting.join('=')]);
  const server = await spawnDevServer(await findTemporalCli(console.error), folder, await freePort(), flags);
  writeFileSync(join(folder, 'server.json'), JSON.stringify(server));
  await awaitDevServer(server, folder);
  const share = await EmbeddedServer.join(project.home, undefined, console.error);
  const client = await connectClient({ address: share.address, namespace: 'default' });
  afterTest(async () => {
    await client.connection.close();
    await share.leave();
  });
  return { address: share.address, client };
}

/** Every execution so far, oldest first. */
export async function historiesOf(client) {
  const found = [];
  for await (const { type, workflowId, runId, startTime, status } of client.workflow.list()) {
    const history = await client.workflow.getHandle(workflowId, runId).fetchHistory();
    found.push({ type, workflowId, startTime, status: status.name, history });
  }
  return found.sort((a, b) => a.startTime - b.startTime);
}
