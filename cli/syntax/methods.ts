// The commands that belong to one method: tree, population or decide.
import type { Command } from 'commander';
import { collect, flags, parseNumber, wholeNumber } from '../flags';
import { command, lazy, RUN_ID } from './command';

const decisions = () => import('../commands/decisions.js');

export function addMethodCommands(program: Command): void {
  const { budget, family, json, library, requirement } = flags;
  command(program, 'tree', "show a tree search's nodes", json())
    .argument(...RUN_ID)
    .option('--node <n>', "one node's plan, code, output and analysis", wholeNumber(0))
    .action(lazy(() => import('../commands/tree.js'), 'tree'));

  command(program, 'debate', 'have a population debate one question', library(), budget(), json())
    .argument('<question>')
    .option('--config <file>', 'a config with "method: population" (default: ./ratchet.yaml)')
    .option('--model <name>', "the debaters' model, in place of a config")
    .action(lazy(() => import('../commands/debate.js'), 'debate'));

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
