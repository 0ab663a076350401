import { Option, type Command } from 'commander';
import { collect, flags, wholeNumber } from '../flags';
import { command, lazy } from './command';

const services = () => import('../commands/services.js');
const dashboard = () => import('../commands/dashboard.js');

export function addServiceCommands(program: Command): void {
  command(program, 'worker', 'serve a cluster')
    .addOption(
      new Option('--role <role>', 'workflows and the ledger, paid steps, or both')
        .choices(['control', 'rollout', 'all'])
        .default('all'),
    )
    .option('--slots <n>', 'paid steps at a time (default: 8)', wholeNumber(1, 10_000))
    .option('--port <n>', 'serve /healthz, /readyz and /metrics here', wholeNumber(1, 65_535))
    .option('--temporal-metrics-port <n>', "serve the Temporal SDK's metrics here", wholeNumber(1, 65_535))
    .option(
      '--grace-seconds <n>',
      'how long calls in flight may take after SIGTERM (default: 25)',
      wholeNumber(0, 86_400),
    )
    .action(lazy(services, 'worker'));
  command(program, 'serve', 'serve the HTTP API and the dashboard')
    .option('--host <address>', 'any but loopback needs tokens', '127.0.0.1')
    .option('--port <n>', '0 takes a free one', wholeNumber(0, 65_535), 8080)
    .option('--decisions <config>', 'offer this family at the decision routes; repeatable', collect)
    .option('--rate-limit <n>', 'requests a minute for each token', wholeNumber(1), 600)
    .option('--upload-megabytes <n>', 'the largest request that carries files', wholeNumber(1, 500), 128)
    .action(lazy(services, 'serve'));

  command(program, 'view', 'open the dashboard in a browser')
    .argument('[id]', 'the run to show (default: the list of runs)')
    .option('--port <n>', 'serve it here (default: a free port)', wholeNumber(0, 65_535))
    .option('--no-open', 'only print its address')
    .action(lazy(dashboard, 'view'));
  command(program, 'report', 'write a run as one self-contained HTML file', flags.json())
    .argument('[id]', 'the run (default: the latest)')
    .option('--to <file>', 'where to write (default: ID.html)')
    .action(lazy(dashboard, 'report'));

  const token = command(program, 'token', "manage the API's tokens");
  command(token, 'create', 'make a token, and the line that tells the server of it', flags.json())
    .option('--tenant <name>', 'whose runs and libraries it reaches', 'default')
    .requiredOption('--role <role>', 'agent, operator, promoter or auditor; repeatable', collect)
    .option('--name <name>', 'what the ledger calls its holder')
    .action(lazy(services, 'tokenCreate'));
}
