// Each command loads its code only when it runs, so that `--help` and bad input answer at once.
import { Command, Option } from 'commander';
import { collect, collectList, flags, parseNumber, wholeNumber } from './flags';
import { packageVersion } from './package-files';
import { addSafekeepingCommands } from './safekeeping-commands';

type Action = (...args: never[]) => Promise<number>;

const RUN_ID = ['[id]', 'the run (default: the latest)'] as const;
const CONFIG = ['[config]', 'a config file, or its folder (default: ./ratchet.yaml)'] as const;

export function buildProgram(): Command {
  const program = new Command('ratchet')
    .description(
      "Improves an agent's prompts, skills and code against your own tasks, and proves the gain on unseen ones.",
    )
    .version(packageVersion())
    .exitOverride();

  const add = (
    name: string,
    summary: string,
    load: () => Promise<Action>,
    ...options: Option[][]
  ): Command => {
    const command = program.command(name).description(summary);
    for (const option of options.flat()) command.addOption(option);
    return command.action(async (...args: unknown[]) => {
      process.exitCode = await (await load())(...(args as never[]));
    });
  };
  const runs = () => import('./commands/runs.js');
  const libraries = () => import('./commands/libraries.js');
  const setup = () => import('./commands/setup.js');

  add(
    'run',
    'start or continue a run, and follow it',
    async () => (await runs()).run,
    flags.config(),
    flags.start(),
    flags.require(),
    flags.json(),
  ).argument(...CONFIG);
  add(
    'submit',
    'start a run on the cluster, and leave it there',
    async () => (await runs()).submit,
    flags.config(),
    flags.start(),
    flags.json(),
  ).argument(...CONFIG);
  add('list', 'list the runs', async () => (await runs()).list, flags.json());
  add(
    'status',
    "show a run's standing",
    async () => (await runs()).status,
    flags.require(),
    flags.json(),
  ).argument(...RUN_ID);
  add('watch', 'follow a run', async () => (await runs()).watch, flags.require(), flags.json()).argument(
    ...RUN_ID,
  );
  add(
    'pause',
    'pause a run once its calls in flight have ended',
    async () => (await runs()).pause,
    flags.json(),
  ).argument(...RUN_ID);
  add(
    'resume',
    'resume a run, and follow it',
    async () => (await runs()).resume,
    flags.changes(),
    flags.require(),
    flags.json(),
  ).argument(...RUN_ID);
  add(
    'update',
    "change a run's budget or concurrency",
    async () => (await runs()).update,
    flags.changes(),
    flags.json(),
  ).argument(...RUN_ID);
  add(
    'cancel',
    'end a run without its sealed test',
    async () => (await runs()).cancel,
    flags.json(),
  ).argument(...RUN_ID);

  add(
    'eval',
    'score without evolving',
    async () => (await import('./commands/evaluate.js')).evaluate,
    flags.config(),
    flags.json(),
  )
    .argument(...CONFIG)
    .option('--ref <ref>', 'file, dev, stable or a version (default: what a new run would start from)')
    .addOption(
      new Option('--split <split>', 'the test split stays sealed')
        .choices(['train', 'validation'])
        .default('validation'),
    )
    .option('--limit <n>', 'score only this many tasks', parseNumber)
    .option('--min-score <x>', 'exit 1 if the mean is lower', parseNumber);
  add(
    'bench',
    'compare settings on your tasks, at equal budgets',
    async () => (await import('./commands/bench.js')).bench,
    flags.config(),
    flags.json(),
  )
    .argument(...CONFIG)
    .option('--modes <list>', 'of async and rounds', collectList)
    .option('--strategies <list>', 'of merging, best-of-n and serial', collectList)
    .option('--vary <key=a,b>', 'the values to try for a config key; repeatable', collect)
    .option('--seeds <n>', 'runs of each arm (default: 3)', parseNumber)
    .option('--dry-run', 'only print the matrix and its cost')
    .addHelpText('after', '\nWith no --modes, --strategies or --vary, every mode runs with every strategy.');
  add(
    'tree',
    "show a tree search's nodes",
    async () => (await import('./commands/tree.js')).tree,
    flags.json(),
  )
    .argument(...RUN_ID)
    .option('--node <n>', "one node's plan, code, output and analysis", wholeNumber(0));
  add(
    'debate',
    'have a population debate one question',
    async () => (await import('./commands/debate.js')).debate,
    flags.library(),
    flags.changes().slice(0, 1),
    flags.json(),
  )
    .argument('<question>')
    .option('--config <file>', 'a config with "method: population" (default: ./ratchet.yaml)')
    .option('--model <name>', "the debaters' model, in place of a config");
  const decisions = () => import('./commands/decisions.js');
  add(
    'decide',
    'search one decision',
    async () => (await decisions()).decide,
    flags.family('none: the untrained policy, and nothing is stored'),
    flags.json(),
  )
    .argument('<scenario>', 'a JSON or YAML file')
    .option('--simulations <n>', "the search's size (default: the config's, or 128)", wholeNumber(1, 4096))
    .option('--seed <n>', 'mix seeded noise into the first priors', parseNumber)
    .option('--ref <ref>', 'the policy: stable, dev or a version (default: stable, the champion)');
  add(
    'evidence',
    'run an allow-listed command, for a receipt that a decision can cite',
    async () => (await decisions()).evidence,
    flags.family('./ratchet.yaml'),
    flags.json(),
  )
    .argument('<command>', 'its name in decide.commands')
    .argument('[arguments...]')
    .option('--artifact <path>', "put this file's hash in the receipt; repeatable", collect);
  add(
    'challenge',
    'test a challenger against the champion on the hidden scenarios',
    async () => (await decisions()).challenge,
    flags.family('./ratchet.yaml'),
    flags.require(),
    flags.json(),
  ).argument('[challenger]', 'its name, or the start of its hash (default: the latest)');
  add('export', "write a run's artifacts to a folder", async () => (await runs()).exportFiles, flags.json())
    .argument(...RUN_ID)
    .requiredOption('--to <folder>', 'where to write')
    .option('--ref <ref>', 'best, dev, stable or a version', 'best')
    .option('--git', 'write the history as a git repository')
    .option('--force', 'overwrite files that were changed since the run began');

  add(
    'log',
    "show a library's ledger, or what became of its proposals",
    async () => (await libraries()).log,
    flags.library(),
    flags.json(),
  )
    .argument('[card]', 'explain the proposal whose id begins so')
    .option('--cards', 'list every proposal with its outcome');
  add(
    'diff',
    'show how two versions differ',
    async () => (await libraries()).diff,
    flags.library(),
    flags.json(),
  )
    .argument('[from]', 'dev, stable or a version (default: the last stable that differs)')
    .argument('[to]', 'the same (default: dev)')
    .option('--pending', 'show the changes that wait for approval');
  const order = [flags.library(), flags.order(), flags.json()];
  for (const verb of ['approve', 'reject'] as const) {
    add(
      verb,
      `${verb} an L1 change that waits for a person`,
      async () => (await libraries())[verb],
      ...order,
    ).argument('[change]', 'its id (default: the only one)');
  }
  add('promote', 'make a version stable without a test', async () => (await libraries()).promote, ...order)
    .argument('[ref]', 'dev, a version or a record (default: dev)')
    .option('--receipt <id>', "for a decision policy: its benchmark's receipt");
  add('rollback', 'take the latest promotion back', async () => (await libraries()).rollback, ...order);
  add(
    'verify',
    "check every hash in a library's ledger",
    async () => (await libraries()).verify,
    flags.library(),
    flags.json(),
  );

  add('init', 'write a config and its files to start from', async () => (await setup()).init, flags.json())
    .argument('[folder]', 'where to write', '.')
    .option('--example <name>', 'the example to copy', 'ticket-router');
  add(
    'validate',
    'check a config and its data, and estimate the run',
    async () => (await setup()).validate,
    flags.config(),
    flags.json(),
  ).argument(...CONFIG);
  const services = () => import('./commands/services.js');
  add('worker', 'serve a cluster', async () => (await services()).worker)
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
    );
  add('serve', 'serve the HTTP API', async () => (await services()).serve)
    .option('--host <address>', 'any but loopback needs tokens', '127.0.0.1')
    .option('--port <n>', '0 takes a free one', wholeNumber(0, 65_535), 8080)
    .option('--decisions <config>', 'offer this family at the decision routes; repeatable', collect)
    .option('--rate-limit <n>', 'requests a minute for each token', wholeNumber(1), 600)
    .option('--upload-megabytes <n>', 'the largest request that carries files', wholeNumber(1, 500), 128);
  program
    .command('token')
    .description("manage the API's tokens")
    .command('create')
    .description('make a token, and the line that tells the server of it')
    .option('--tenant <name>', 'whose runs and libraries it reaches', 'default')
    .requiredOption('--role <role>', 'agent, operator, promoter or auditor; repeatable', collect)
    .option('--name <name>', 'what the ledger calls its holder')
    .option('--json', 'print one JSON value on stdout')
    .action(async (options: { tenant: string; role: string[] }) => {
      process.exitCode = await (await services()).tokenCreate(options);
    });
  add(
    'gc',
    'remove the blobs that nothing refers to',
    async () => (await libraries()).gc,
    flags.json(),
  ).option('--dry-run', 'only count them');
  addSafekeepingCommands(program);
  add('doctor', 'check this machine', async () => (await setup()).doctor, flags.json());
  add(
    'data',
    'print the tasks as they are read, as JSON Lines',
    async () => (await import('./commands/data.js')).data,
    flags.columns(),
    flags.json(),
  )
    .argument('<file>', 'CSV, TSV, JSON or JSON Lines')
    .option('--meta <column>', 'a further column for the agent; repeatable', collect);
  return program;
}
