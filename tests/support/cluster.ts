import { join } from 'node:path';
import { scratchFolder } from './cleanup';
import { temporalFor } from './temporal';
import { until } from './waiting';

/** Points a project's commands at a Temporal server and a shared store. Each worker gets a home of its own. */
export async function clusterFor(project) {
  const { address, client } = await temporalFor(project);
  Object.assign(project.env, {
    TEMPORAL_ADDRESS: address,
    RATCHET_STORE: `file://${join(project.folder, 'store')}`,
  });
  const startWorker = async (role, env = {}) => {
    const worker = project.start(`worker --role ${role}`, { RATCHET_HOME: scratchFolder(), ...env });
    await until(() => /Worker ready|^error/m.test(worker.output.stderr));
    if (!worker.output.stderr.includes('Worker ready')) throw new Error(worker.output.stderr);
    return worker;
  };
  return { client, startWorker };
}
