// The same run through the API. Run "node evolve.mjs" in this folder.
import { evolveWorkspace, TrialRunner } from 'agent-ratchet';
import Clerk from './agent.mjs';
import benchmark from './benchmark.mjs';

const clerk = new Clerk();
await clerk.reloadFromFs('address-clerk');
const runner = new TrialRunner(clerk, benchmark);
const [task] = await runner.getTasks();
console.log('Before:', (await runner.runSingle(task)).trajectory.output);

const { verdict, test, outcomes } = await evolveWorkspace({
  path: 'address-clerk',
  agent: './agent.mjs',
  benchmark: './benchmark.mjs',
  proposer: { module: './proposer.mjs' },
  library: 'address-clerk-api',
  search: { poolSize: 1 },
  budget: { calls: 500 },
  exportTo: '.ratchet/evolved',
  live: clerk,
});
console.log('After:', (await runner.runSingle(task)).trajectory.output);
console.log({ verdict, test, outcomes });
