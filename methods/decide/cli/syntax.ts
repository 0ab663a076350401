import { Option, type Command } from 'commander';
import { collect, flags, parseNumber, wholeNumber } from '../../../cli/flags';
import { command, lazy } from '../../../cli/syntax/command';

const decisions = () => import('./commands.js');

function family(byDefault: string): Option[] {
  return [
    new Option('--config <file>', `a config with "method: decide" (default: ${byDefault})`),
    new Option('--by <name>', 'who, for the ledger (default: your user name)'),
  ];
}

export function addFamilyCommands(program: Command): void {
  const { json, requirement } = flags;
  command(
    program,
    'decide',
    'search one decision',
    family('none: the untrained policy, and nothing is stored'),
    json(),
  )
    .argument('<scenario>', 'a JSON or YAML file')
    .option('--simulations <n>', "the search's size (default: the config's, or 128)", wholeNumber(1, 4096))
    .option('--seed <n>', 'mix seeded noise into the first priors', parseNumber)
    .option('--ref <ref>', 'the policy: stable, dev or a version (default: stable, the champion)')
    .action(lazy(decisions, 'decide'));
  command(
    program,
    'evidence',
    'run an allow-listed command, for a receipt that a decision can cite',
    family('./ratchet.yaml'),
    json(),
  )
    .argument('<command>', 'its name in decide.commands')
    .argument('[arguments...]')
    .option('--artifact <path>', "put this file's hash in the receipt; repeatable", collect)
    .action(lazy(decisions, 'evidence'));
  command(
    program,
    'challenge',
    'test a challenger against the champion on the hidden scenarios',
    family('./ratchet.yaml'),
    requirement(),
    json(),
  )
    .argument('[challenger]', 'its name, or the start of its hash (default: the latest)')
    .action(lazy(decisions, 'challenge'));
}
