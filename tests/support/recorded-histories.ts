import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync, brotliDecompressSync } from 'node:zlib';
import { temporal } from '@temporalio/proto';

const FOLDER = join(__dirname, '..', 'workflows', 'recorded');
const { History } = temporal.api.history.v1;

/** With RECORD_HISTORIES=LABEL, keeps a test's histories as a fixture that later code must replay. */
export function recordIfAsked(scenario, executions) {
  const label = process.env.RECORD_HISTORIES;
  if (!label) return;
  const kept = executions.map(({ workflowId, history }) => {
    // Who ran it says nothing about the workflow.
    for (const attributes of history.events.map((event) => event[event.attributes])) {
      if (attributes.identity) attributes.identity = '';
      if (attributes.taskQueue?.normalName) attributes.taskQueue.name = 'sticky';
    }
    return { workflowId, history: Buffer.from(History.encode(history).finish()).toString('latin1') };
  });
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(join(FOLDER, `${label}-${scenario}.json.br`), brotliCompressSync(JSON.stringify(kept)));
}

export function recordings() {
  return readdirSync(FOLDER);
}

export function readRecording(name) {
  return JSON.parse(brotliDecompressSync(readFileSync(join(FOLDER, name)))).map(
    ({ workflowId, history }) => ({
      workflowId,
      history: History.decode(Buffer.from(history, 'latin1')),
    }),
  );
}
