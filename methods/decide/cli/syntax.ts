import { Option, type Command } from 'commander';
import { collect, flags, parseNumber, wholeNumber } from '../../../cli/flags';
import { command, lazy } from '../../../cli/syntax';

const HERE = './ratchet.yaml';
const decisions = () => import('./commands.js');

export function addFamilyCommands(program: Command): void {
  const add = (name: string, summary: string, config: string, ...others: Option[][]): Command => {
    const family = [
      new Option('--config <file>', `a config with "method: decide" (default: ${config})`),
      new Option('--by <name>', 'who, for the ledger (default: your user name)'),
    ];
    return command(program, name, summary, family, ...others, flags.json());
  };
  add('decide', 'search one decision', 'none: the untrained policy, and nothing is stored')
    .argument('<scenario>', 'a JSON or YAML file')
    .option('--simulations <n>', "the search's size (default: the config's, or 128)", wholeNumber(1, 4096))
    .option('--seed <n>', 'mix seeded noise into the first priors', parseNumber)
    .option('--ref <ref>', 'the policy: stable, dev or a version (default: stable, the champion)')
    .action(lazy(decisions, 'decide'));
  add('evidence', 'run an allow-listed command, for a receipt that a decision can cite', HERE)
    .argument('<command>', 'its name in decide.commands')
    .argument('[arguments...]')
    .option('--artifact <path>', "put this file's hash in the receipt; repeatable", collect)
    .action(lazy(decisions, 'evidence'));
  add(
    'challenge',
    'test a challenger against the champion on the hidden scenarios',
    HERE,
    flags.requirement(),
  )
    .argument('[challenger]', 'its name, or the start of its hash (default: the latest)')
    .action(lazy(decisions, 'challenge'));
}
