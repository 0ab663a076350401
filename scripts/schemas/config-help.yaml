# What an editor shows for each key of ratchet.yaml. After a change, run `npm run schemas`.
$schema: Where an editor finds this schema. Ratchet ignores it.
name: Begins the run's id. By default the data file's name.
method: How to search. descent edits artifacts from failures, tree searches programs, population breeds debaters, and decide trains a decision policy.
library: Runs that share a library share its artifacts, splits and ledger. By default the name.
goal: The agent's purpose, for the proposer. For a tree, the task.
agent: What is being improved. A model, a hook, a preset or an Evolvable.
scorer: Scores an output from 0 to 1. A built-in scorer's name, a hook, or a list of them.
proposer: Suggests edits. A model, a hook, a preset, or examples, which proposes only sets of worked examples. By default the agent's model.
mode: rounds gives each slot one step on the same head, and decides when all have ended.
parallel: How the search divides its work. By tasks (data), by keys or files (section), by artifacts in order (pipeline), or by groups of tasks (cluster).
concurrency: Calls in flight, of every kind together. By default 8, and on a cluster its slots.
confirm: false keeps the test split sealed for a later run.
seed: Places new rows in the splits, and orders tasks.

data: The tasks. Paths are relative to this file.
data.path: One CSV, TSV, JSON, JSON Lines, YAML, Parquet or xlsx file, or a promptfoo config. It is split for you, unless it has splits. For a tree, the program's data; for decisions, the scenarios.
data.train: Your own training split, in place of path.
data.validation: Your own validation split. Without it, a third of train is used.
data.test: Your own test split, which the search never sees.
data.rows: The rows themselves, or a list of them for each split, in place of a file.
data.huggingface: A dataset on Hugging Face, read through the dataset viewer's API and cached.
data.huggingface.dataset: Its name, as OWNER/NAME.
data.huggingface.config: Which of its subsets to read.
data.huggingface.split: Which of its splits to read.
data.huggingface.limit: The most rows to read. They are sampled from the whole split.
data.benchmark: A BenchmarkAdapter, which lists the tasks and scores them, in place of a file and a scorer.
data.benchmark.adapter: ./file.js#export. Its getTasks runs in your process, and its evaluate in a sandbox.
data.benchmark.files: What it needs in its sandbox besides its relative imports.
data.benchmark.version: Says that it is unchanged, so that its scores are cached across runs.
data.benchmark.timeoutSeconds: For each task. By default 600.
data.benchmark.splits: The benchmark's own name for train, validation or test, or null for one not to ask for.
data.benchmark.limit: The most tasks of each split. By default 1,000 are asked for.
data.benchmark.tasks: The tasks of each split, in place of asking getTasks.
data.benchmark.privateMetadata: The keys of a task's metadata that the agent must not see. By default the adapter's.
data.input: The column, or columns, that the agent is given. By default guessed from the usual names.
data.expected: The column with the right answer, which the agent never gets with its task. By default guessed from the usual names.
data.meta: Further columns that the agent may see.
data.files: The column that names files to copy into the agent's workspace.
data.scorerFiles: The column that names files that only the scorer gets.
data.cluster: The column that groups tasks when parallel is cluster. By default the expected value.
data.split: The shares in which new rows are placed. They add up to 1, and are by default 0.5, 0.25 and 0.25.
data.split.train: The share that proposals learn from.
data.split.validation: The share on which edits are measured too, and which no proposer sees.
data.split.test: The share that is sealed for the final test.

artifacts: The texts or folders to improve, by id; up to 50.
artifacts.strategy: What a proposal is. A change to one text (single-slot), one more rule (append-rules), the line for one key (keyed-rules), or edits to a folder (file-tree).
artifacts.initial: The text to start from, in place of path.
artifacts.path: The file or folder to start from.
artifacts.tool: The function tool that it is the description of. It starts from that tool's description.
artifacts.keys: The keys that keyed-rules may use. By default any.
artifacts.mount: Where a command finds it in its workspace. By default as path, or ID.txt.
artifacts.exclude: For a folder, patterns to leave out, as in .gitignore but with no "!".
artifacts.frozenFiles: For a folder, patterns that no edit may touch.
artifacts.frozenSections: For a text, a few words from each Markdown heading or paragraph whose section no edit may change.
artifacts.tests: For a folder, a command that each candidate must pass before any rollout. It freezes the test files.
artifacts.maxChars: No edit may grow it past this. By default 32,000 (200,000 for a folder), or twice the first size.
artifacts.blastRadius: How much a bad change could break. Above 0.3 it is L1, and a change also needs the gate and the oracle.
artifacts.frozen: No proposal may change it (L0).
artifacts.approval: A person must approve each change to this L1 artifact.
artifacts.dependsOn: Artifacts whose contract this one relies on.

model.model: PROVIDER/MODEL, of openai, anthropic, gemini, openrouter, azure, bedrock, vertex or ollama; or any name, with a baseUrl.
model.baseUrl: Where to send requests, such as an OpenAI-compatible server. By default the provider's.
model.apiKeyEnv: The environment variable that holds the key. By default the provider's.
model.temperature: The sampling temperature. By default the provider's.
model.maxTokens: The longest reply. By default 4,096 for an agent, 2,048 for a judge and 8,192 for a proposer.
model.reasoningEffort: How long a reasoning model thinks. By default the provider's.
model.api: Which of OpenAI's two APIs to use. By default responses at OpenAI and Azure, and chat elsewhere.
model.extraBody: Further fields for each request, as the provider's API names them.
model.responseFormat: text, json, or a schema that the reply must fit.
model.price: &price Dollars per million tokens. By default the model's list price.
model.timeoutSeconds: For each request. By default 300.
model.tools: true, or some of shell, read, write and search. The agent then works in turns on a workspace. Or function tools, or a file of them, whose call is the answer.
model.contextTokens: A proposer's brief is shortened to fit this. By default 8,000.
model.rubric: What the judge grades by.
responseFormat.type: The format's name, as OpenAI's API has it.
responseFormat.schema: A JSON Schema that the reply must fit.
price.input: Dollars per million input tokens.
price.output: Dollars per million output tokens.
price.cacheRead: Dollars per million input tokens that come from the provider's cache. By default as input.
price.cacheWrite: Dollars per million input tokens that are written to it. By default 1.25 times input.

httpHook.http: The URL that gets each request, as JSON by POST.
httpHook.headers: Sent with each request. ${NAME} is read from the worker's environment.
httpHook.version: &version Says that the hook is unchanged, so that its scores are cached across runs.
httpHook.timeoutSeconds: &timeout For each call. By default 600.
httpHook.maxUsage: &maxUsage The most that one call can cost, which is reserved from the budget.
moduleHook.module: ./file.js#export, a function that is called inside the worker.
moduleHook.files: Files that it needs, and that an upload would miss.
moduleHook.version: *version
moduleHook.timeoutSeconds: *timeout
moduleHook.maxUsage: *maxUsage
functionHook.function: Only in a program, which gives the function itself.
functionHook.version: *version
functionHook.timeoutSeconds: *timeout
functionHook.maxUsage: *maxUsage
commandHook.command: A program and its arguments, run in a sandbox. No shell reads them.
commandHook.io: json has the request on stdin and the reply on stdout. text is for a plain program. junit, for a scorer, gives the share of tests passed.
commandHook.files: Files that it needs besides the script that it names.
commandHook.price: Dollars per million tokens, for the model calls that it makes through the gateway.
commandHook.version: *version
commandHook.timeoutSeconds: *timeout
commandHook.maxUsage: *maxUsage
maxUsage.tokens: Tokens for one call.
maxUsage.usd: Dollars for one call.
preset.preset: A coding agent, run in a sandbox.
preset.model: The model that it is to use. By default its own choice.
preset.price: *price
preset.version: *version
preset.timeoutSeconds: *timeout
agent.evolvable: ./file.js#export, an Evolvable that loads the one file-tree artifact. It runs in a sandbox that has node.
agent.files: What it needs in its sandbox besides its relative imports.
agent.version: *version
agent.timeoutSeconds: *timeout

scorer.name: What this measure is reported as.
scorer.use: The scorer that gives it.
scorer.rubric: One line, by which the agent's model grades each output.
scorer.assertions: The model that grades promptfoo's llm-rubric assertions. By default the agent's.
scorer.number: Passes when the number in the marked answer, or else the output's last, is the expected one.
scorer.number.tolerance: The relative error to allow.
scorer.judge: A model that grades each output from 0 to 1.

objectives: With several measures, what to maximise and what must not get worse.
objectives.maximize: The name of one of the listed scorers. By default the first.
objectives.hold: Measures that must not get worse, or by how much each may. Also cost, tokens, latency, promptLength and outputLength. By default the other listed scorers.
objectives.mustPass: A file of rows, or the rows, that the result must all pass.
match: Makes the sealed test ask whether the agent matches another model. "ratchet migrate" fills it in.
match.agent: The first model, with the keys of a model agent.
match.library: The first model's library. Its stable version is what that model runs on, and where this run starts.
match.margin: How much lower a mean score still counts as a match.
oracle: Checks L1 winners, and audits L2 commits, with fresh rollouts of both sides.
oracle.scorer: A stricter or dearer scorer. By default the run's.
oracle.tasks: Pairs for one verdict. By default 32.
oracle.budget: Its calls in this run, which count against the run's too. By default a quarter of budget.calls, or 2,000.
oracle.concurrency: Its calls in flight. By default half the run's.
oracle.audits: Whether to audit the run's L2 commits.

sandbox: Where commands run, and their limits.
sandbox.image: Docker only. By default RATCHET_SANDBOX_IMAGE, or python:3.12-slim.
sandbox.timeoutSeconds: For each command, unless its hook has its own. By default 600.
sandbox.memory: A size such as 512m. By default 2g.
sandbox.disk: For the workspace and HOME together, and again for /tmp. By default a quarter of memory, and at most a third.
sandbox.cpus: Docker only. By default 2.
sandbox.processes: The most processes. By default 512.
sandbox.network: Whether commands may use the network. By default they may not.
sandbox.env: Environment variables, as plain values.
sandbox.passEnv: The only variables of the worker's environment that get in. Their values are not stored.
sandbox.install: Docker only. Whether to add what requirements.txt, pyproject.toml or package.json lists to the image. By default, unless image is set.

budget: Covers the whole run, the final test included. By default 4,000 calls.
budget.calls: Counts each rollout, proposal and review once. Cache hits are free.
budget.usd: Dollars. Each request's maximum is reserved before it is sent.
budget.tokens: Tokens. Each request's maximum is reserved before it is sent.
budget.minutes: Minutes, without pauses.
stop: Ends the search before the budget does.
stop.target: The score at which to stop. For descent, by default 1.
stop.patience: How long to go on with no gain. For descent, this many times max(8, concurrency) edits refused or dropped since the last commit; for a tree, nodes; for a population, generations.
retry: What happens in an outage.
retry.pauseAfterSeconds: How long an outage is retried before the run pauses.
notify: Tells a URL when the run's status changes.
notify.http: The URL that gets each notice, by POST.
notify.on: The statuses to tell of.

search: Tunes descent.
search.poolSize: The most edits in one commit, by default 64. For an L1 artifact, how many to collect for the gate, by default 4.
search.probation: An edit gets no credit on the tasks that its proposer saw.
search.backlog: An artifact gets no more proposals while this many of its edits are being measured or wait for the gate (async only). By default the budget, the data and the slots decide; for L1, poolSize.
search.lag: Failures of a head more than this many versions old get no proposal (async only). By default 3.
search.sections: How many sections there are when parallel is section. By default the concurrency.
search.solvedAt: A lower score is a failure. Lower it for graded scores.
search.trialTasks: The most pairs in one trial, and the rollouts that check stop.target. By default worked out from the budget.
search.maxTurns: The most turns in one rollout.
search.dispatch: longest-first orders the sealed test and the oracle's rollouts by their expected durations.
search.preflight: false skips the few calls that check the models and the scorer before the search.
search.allowExamples: Unset, worked examples from the training rows are tried, but a proposer may not quote a training task. True lets it, and false allows neither.

policies: Descent's replaceable decisions. Each is a name, or your own module.
policies.sampling: Which training tasks come next, of those that the experiment doesn't choose itself.
policies.sampling.module: &policy ./file.js#export, your own policy.
policies.sampling.files: &policyFiles Files that it needs, and that an upload would miss.
policies.staleness: For a proposal whose head has moved. guarded keeps it up to 8 versions, reflective gives it a whole trial on the new head, and full always keeps it.
policies.staleness.module: *policy
policies.staleness.files: *policyFiles
policies.conflict: Which of two rivals in an L1 pool is tried first. Between L2 rivals, the measured effects decide.
policies.conflict.module: *policy
policies.conflict.files: *policyFiles
policies.fusion: union commits edits together, model also folds added instructions into one text at the end, and none commits one at a time. By default model with a model proposer, else union.
policies.fusion.module: *policy
policies.fusion.files: *policyFiles
policies.acceptance: sequential commits what the experiment has proven, and stops a trial early. fixed, or a module, gives every commit a trial.
policies.acceptance.module: *policy
policies.acceptance.files: *policyFiles
policies.promotion: confirmed moves stable after a confirmed gain, and manual leaves it.
policies.promotion.module: *policy
policies.promotion.files: *policyFiles

evaluator: For a tree. An OpenEvolve evaluator or a hook. Without one, the program measures itself.
evaluator.openevolve: The evaluator's Python file.
evaluator.cascade: Calls evaluate_stage1 to evaluate_stage3, if they exist, in place of evaluate.
evaluator.thresholds: The scores that lead to stages 2 and 3. By default 0.5 and 0.75, and none when minimizing.
evaluator.ignore: Metrics to leave out of the mean.
evaluator.timeoutSeconds: For each stage. By default 300.
direction: For a tree. Whether a higher or a lower score is better.
tree: Tunes the tree search.
tree.drafts: How many programs to draft from nothing.
tree.debugChance: The chance that a step debugs a buggy node, and doesn't improve a good one.
tree.debugDepth: The most repairs in a row.
tree.nodes: The most nodes. By default 20 if there is no budget or stop.
tree.run: How the program is run. By default python3, node or sh, by its ending; with an evaluator, only if this is given.
tree.metric: What the proposer is told to measure.
tree.folds: The folds of cross-validation that the proposer is told to use. By default 5, with data and no evaluator.
tree.preview: Shows the proposer the data's files, columns and shapes.
tree.reviewer: A model that reviews each run, or false if there is an evaluator. By default the proposer's.
tree.report: Writes a final report in Markdown. By default true, given a model.
tree.archive: Keeps the best program of each kind, on islands, and builds on those when the best one stops gaining.
tree.archive.features: What tells the kinds apart. Metrics of the evaluator, or codeLength.
tree.archive.features.metric: The metric's name.
tree.archive.features.range: The lowest and the highest value of the grid. By default those seen so far.
tree.archive.bins: Cells along each feature.
tree.archive.islands: How many separate grids there are.
tree.archive.migrateEvery: After this many nodes, each island's best is copied to the next.
tree.archive.inspirations: How many programs from other cells the proposer is shown.

question: For a population. One question to debate, in place of breeding.
population: Tunes the breeding of debaters.
population.size: Genomes in each generation.
population.generations: Generations in each run.
population.debates: Debates in a generation. By default enough for six for each genome.
population.debaters: Seats in a debate. By default 3.
population.keep: The share that survives a generation.
population.selection: How parents are chosen. none also culls at random.
population.tournamentSize: Genomes in each tournament.
population.crossover: How two parents' genes are mixed.
population.crossoverPoints: The cuts of a multi-point crossover.
population.mutationRate: Each trait's chance of a Gaussian step, and the expertise's of a change.
population.mutationStrength: The deviation of a trait's step.
population.promptMutationRate: The share of children whose template is rewritten after a lost debate. By default 0.2, given a model or a proposer.
population.traits: The traits that a genome has. One of your own is only named in the prompt, with its value.
population.expertise: The domains that a genome may be an expert in.
population.models: Further base models, with the agent's other settings.
population.wins: What decides a debate. votes is for tasks with no expected answer, and has no sealed test.
population.compare: Two genome ids. Breeds nothing, and tests the second against the first on the sealed rows.
debate: The limits of each debate in a population.
debate.maxDepth: How deep sub-debates may go.
debate.minComplexity: The least complexity of a critique that gets a sub-debate.
debate.spawnThreshold: The least severity of a critique that gets a sub-debate.
debate.calls: Calls for a debate with its sub-debates.
debate.seconds: Time for the turns of a debate with its sub-debates.
debate.triggers: What may give birth to a genome during a debate.

decide: Tunes the search and training of a decision policy.
decide.simulations: The size of each search in decisions and benchmarks.
decide.episodes: Practice searches before training. By default one for each training scenario, from 12 to 1,000. With 0 it trains on stored experience alone.
decide.trainingSimulations: The size of each episode's search.
decide.attempts: Challengers that may be tested against one champion on one set of hidden scenarios.
decide.leaseSeconds: After this long, another trainer may take the family over.
decide.actors: Up to 8 models or hooks that add moves, by name.
decide.assessor: A model or hook that measures the actors' moves.
decide.commands: The commands that may be run for evidence, by name.
decide.commands.command: A program and its first arguments, run in a sandbox.
decide.commands.files: Files that it needs besides the script that it names.
decide.commands.workspace: A folder that it starts with.
decide.commands.arguments: A regular expression that each further argument must match. Without one it takes none.
decide.commands.timeoutSeconds: For each run of it.
decide.receiptSeconds: How long each kind of receipt holds.
decide.receiptSeconds.evidence: For an evidence command.
decide.receiptSeconds.benchmark: For a benchmark, which a promotion cites.
decide.receiptSeconds.experience: For a search that training learns from.
