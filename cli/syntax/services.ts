import { Option, type Command } from 'commander';
import { collect, flags, wholeNumber } from '../flags';
import { command, lazy } from './command';

const services = () => import('../commands/services.js');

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
  command(program, 'serve', 'serve the HTTP API')
    .option('--host <address>', 'any but loopback needs tokens', '127.0.0.1')
    .option('--port <n>', '0 takes a free one', wholeNumber(0, 65_535), 8080)
    .option('--decisions <config>', 'offer this family at the decision routes; repeatable', collect)
    .option('--rate-limit <n>', 'requests a minute for each token', wholeNumber(1), 600)
    .option('--upload-megabytes <n>', 'the largest request that carries files', wholeNumber(1, 500), 128)
    .action(lazy(services, 'serve'));

  const token = command(program, 'token', "manage the API's tokens");
  command(token, 'create', 'make a token, and the line that tells the server of it', flags.json())
    .option('--tenant <name>', 'whose runs and libraries it reaches', 'default')
    .requiredOption('--role <role>', 'agent, operator, promoter or auditor; repeatable', collect)
    .option('--name <name>', 'what the ledger calls its holder')
    .action(lazy(services, 'tokenCreate'));
}
