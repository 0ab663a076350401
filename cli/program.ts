// Each command's arguments and flags. `commands/` carries them out.
import { Argument, Command, Option } from 'commander';
import { REQUIREMENTS } from '../core/statistics/requirements';
import { printable } from '../core/text';
import { addMethodCommands } from '../methods/registry/cli';
import { collect, collectList, flags, parseNumber, parsePrice, wholeNumber } from './flags';
import { reserveStdout } from './output/terminal';
import { packageVersion } from '../client/package-files';
import { command, CONFIG, lazy, RUN_ID } from './syntax';

const runs = () => import('./commands/runs.js');
const libraries = () => import('./commands/libraries.js');
const setup = () => import('./commands/setup.js');
const services = () => import('./commands/services.js');
const dashboard = () => import('./commands/dashboard.js');
const backups = () => import('./commands/backup.js');
const retention = () => import('./commands/retention.js');
const keys = () => import('./commands/keys.js');
const results = () => import('./commands/results.js');
const measuring = () => import('./commands/evaluate.js');

const { changes, columns, config, csv, json, library, order, requirement, sample, scoring, start } = flags;

export function buildProgram(): Command {
  const program = new Command('ratchet')
    .description(
      "Improves an agent's prompts, skills and code against your own tasks, and proves the gain on unseen ones.",
    )
    .version(packageVersion())
    .configureOutput({ outputError: (message, write) => write(printable(message)) })
    .hook('preAction', reserveStdout)
    .exitOverride();
  addRunCommands(program);
  addMeasuringCommands(program);
  addMethodCommands(program);
  addLibraryCommands(program);
  addSetupCommands(program);
  addServiceCommands(program);
  addSafekeepingCommands(program);
  return program;
}

type RunCommand = 'status' | 'watch' | 'pause' | 'resume' | 'update' | 'cancel';

function addRunCommands(program: Command): void {
  command(program, 'run', 'start or continue a run, and follow it', config(), start(), requirement(), json())
    .argument(...CONFIG)
    .action(lazy(runs, 'run'));
  command(program, 'submit', 'start a run on the cluster, and leave it there', config(), start(), json())
    .argument(...CONFIG)
    .action(lazy(runs, 'submit'));
  command(
    program,
    'migrate',
    'tune the prompt for a second model, and test if it matches the first',
    config(),
    start(),
    requirement(),
    json(),
  )
    .argument(...CONFIG)
    .requiredOption('--to <model>', 'the second model')
    .option('--margin <x>', 'how much lower a score still matches (default: 0.05)', parseNumber)
    .option('--price <input,output>', 'its dollars per million tokens, if they are not known', parsePrice)
    .option('--base-url <url>', "its server, if that is not the first model's or its provider's")
    .action(lazy(runs, 'migrate'));
  command(program, 'list', 'list the runs', json()).action(lazy(runs, 'list'));
  const ofRun = (name: RunCommand, summary: string, ...shared: Option[][]): Command =>
    command(program, name, summary, ...shared, json())
      .argument(...RUN_ID)
      .action(lazy(runs, name));
  ofRun('status', "show a run's standing", requirement());
  ofRun('watch', 'follow a run', requirement());
  ofRun('pause', 'pause a run once its calls in flight have ended');
  ofRun('resume', 'resume a run, and follow it', changes(), requirement());
  ofRun('update', "change a run's budget or concurrency", changes());
  ofRun('cancel', 'end a run without its sealed test');
  command(program, 'export', "write a run's artifacts to a folder", json())
    .argument(...RUN_ID)
    .option('--to <folder>', 'where to write')
    .option('--in-place', 'write each artifact back to where the run read it')
    .option('--lock', 'write stable as ratchet.lock.json, for loadPrompt')
    .option('--ref <ref>', 'best, dev, stable or a version (default: best)')
    .option('--git', 'write the history as a git repository')
    .option('--force', 'overwrite files that were changed since the run began')
    .action(lazy(runs, 'exportFiles'));
}

function addMeasuringCommands(program: Command): void {
  command(program, 'eval', 'score without evolving', scoring(), sample(), json(), csv())
    .argument(...CONFIG)
    .option('--ref <ref>', 'file, dev, stable or a version (default: what a new run would start from)')
    .option('--min-score <x>', 'exit 1 if the mean is lower', parseNumber)
    .action(lazy(measuring, 'evaluate'));
  command(program, 'compare', 'score two sides on the same tasks', scoring(), sample(), json())
    .argument('<a>', "a ref, a run's id, a prompt file or a model")
    .argument('<b>', 'the same; the gain is of B over A')
    .option('--config <file>', 'the tasks, the agent and the scorer (default: ./ratchet.yaml)')
    .option('--ref <ref>', 'the prompt for a side that is a model (default: what a new run would start from)')
    .addOption(
      new Option('--require [what]', 'exit 4 unless B is so (default: no-worse)').choices(REQUIREMENTS),
    )
    .option('--tolerance <x>', 'the loss that no-worse allows', parseNumber)
    .addOption(new Option('--markdown', 'print a summary for a pull request').conflicts('json'))
    .action(lazy(results, 'compare'));
  command(program, 'tasks', 'list the tasks of a run or an evaluation, before and after', json(), csv())
    .argument(...RUN_ID)
    .option('--rollouts', 'with --csv, a row for each rollout')
    .action(lazy(results, 'tasks'));
  command(program, 'failures', 'group what still fails, and list rows that may be mislabelled', json())
    .argument(...RUN_ID)
    .action(lazy(results, 'failures'));
  command(
    program,
    'spend-test',
    "make a run's test rows training rows for good, to read them",
    order(),
    json(),
  )
    .argument('<id>', 'the run')
    .action(lazy(results, 'spendTest'));
  command(program, 'explain', 'measure what each paragraph or file is worth', scoring(), json())
    .argument(...CONFIG)
    .option('--ref <ref>', 'file, dev, stable or a version (default: what a new run would start from)')
    .action(lazy(measuring, 'explain'));
  command(program, 'bench', 'compare settings on your tasks, at equal budgets', config(), json())
    .argument(...CONFIG)
    .option('--modes <list>', 'of async and rounds', collectList)
    .option('--strategies <list>', 'of merging, best-of-n and serial', collectList)
    .option('--vary <key=a,b>', 'the values to try for a config key; repeatable', collect)
    .option('--seeds <n>', 'runs of each arm (default: 3)', parseNumber)
    .option('--dry-run', 'only print the matrix and its cost')
    .addHelpText('after', '\nWith no --modes, --strategies or --vary, every mode runs with every strategy.')
    .action(lazy(() => import('./commands/bench.js'), 'bench'));
}

function addLibraryCommands(program: Command): void {
  command(program, 'log', "show a library's ledger, or what became of its proposals", library(), json())
    .argument('[card]', 'explain the proposal whose id begins so')
    .option('--cards', 'list every proposal with its outcome')
    .action(lazy(libraries, 'log'));
  command(program, 'diff', 'show how two versions differ', library(), json())
    .argument('[from]', 'dev, stable or a version (default: the last stable that differs)')
    .argument('[to]', 'the same (default: dev)')
    .option('--pending', 'show the changes that wait for approval')
    .action(lazy(libraries, 'diff'));
  for (const verb of ['approve', 'reject'] as const) {
    command(program, verb, `${verb} an L1 change that waits for a person`, library(), order(), json())
      .argument('[change]', 'its id (default: the only one)')
      .action(lazy(libraries, verb));
  }
  command(program, 'promote', 'make a version stable without a test', library(), order(), json())
    .argument('[ref]', 'dev, a version or a record (default: dev)')
    .option('--receipt <id>', "for a decision policy: its benchmark's receipt")
    .action(lazy(libraries, 'promote'));
  command(program, 'rollback', 'take the latest promotion back', library(), order(), json()).action(
    lazy(libraries, 'rollback'),
  );
  command(program, 'verify', "check every hash in a library's ledger", library(), json()).action(
    lazy(libraries, 'verify'),
  );
}

function addSetupCommands(program: Command): void {
  command(program, 'init', 'write a config and its files to start from', json())
    .argument('[folder]', 'where to write', '.')
    .option('--example <name>', 'the example to copy', 'ticket-router')
    .action(lazy(setup, 'init'));
  command(program, 'validate', 'check a config and its data, and estimate the run', config(), json())
    .argument(...CONFIG)
    .action(lazy(setup, 'validate'));
  command(program, 'data', 'print the tasks as they are read, as JSON Lines', columns(), json())
    .argument('<file>', 'CSV, TSV, JSON, JSON Lines, YAML, Parquet, xlsx or a promptfoo config')
    .option('--meta <column>', 'a further column for the agent; repeatable', collect)
    .action(lazy(setup, 'data'));
  command(program, 'doctor', 'check this machine', json()).action(lazy(setup, 'doctor'));
}

function addServiceCommands(program: Command): void {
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
  command(program, 'report', 'write a run as one self-contained HTML file', json())
    .argument(...RUN_ID)
    .option('--to <file>', 'where to write (default: ID.html)')
    .action(lazy(dashboard, 'report'));

  program.command('bridge', { hidden: true }).action(lazy(() => import('./commands/bridge.js'), 'bridge'));

  const token = command(program, 'token', "manage the API's tokens");
  command(token, 'create', 'make a token, and the line that tells the server of it', json())
    .option('--tenant <name>', 'whose runs and libraries it reaches', 'default')
    .requiredOption('--role <role>', 'agent, operator, promoter, auditor or app; repeatable', collect)
    .option('--name <name>', 'what the ledger calls its holder')
    .action(lazy(services, 'tokenCreate'));
}

/** Backups, what is kept and for how long, and the keys that sign backups and receipts. */
function addSafekeepingCommands(program: Command): void {
  command(program, 'backup', 'write the whole store to one signed and encrypted file', json())
    .argument('<file>', 'a new file')
    .action(lazy(backups, 'backup'));
  command(program, 'restore', 'check a backup, and fill an empty store from it', json())
    .argument('<file>', 'what "ratchet backup" wrote')
    .action(lazy(backups, 'restore'));

  command(program, 'gc', 'remove old journals, and the blobs that nothing needs', json())
    .option(
      '--keep-days <n>',
      'for how long a run that has ended keeps its journal (default: for ever)',
      parseNumber,
    )
    .option('--dry-run', 'only count them')
    .action(lazy(retention, 'gc'));
  command(program, 'delete', "remove a run that has ended, or all of a tenant's data", json())
    .argument('[id]', 'the run')
    .option('--tenant <name>', 'everything of this tenant, its ledgers too')
    .option('--yes', 'needed with --tenant')
    .action(lazy(retention, 'remove'));

  const group = command(program, 'keys', 'manage the keys that sign receipts and backups');
  const use = (): Argument => new Argument('<use>', 'the keyring').choices(['receipts', 'backups']);
  command(group, 'list', 'list the keys, without their secrets', json()).action(lazy(keys, 'list'));
  command(group, 'rotate', 'sign with a new key; the old ones still verify', json())
    .addArgument(use())
    .action(lazy(keys, 'rotate'));
  command(group, 'retire', 'remove a key, so that what it signed is refused', json())
    .addArgument(use())
    .argument('<key-id>')
    .action(lazy(keys, 'retire'));
}
