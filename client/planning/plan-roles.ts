// Resolves the agent, the scorer, the proposer and the policies, and refuses what can't be honoured.
import { existsSync, realpathSync, statSync } from 'node:fs';
import { isAbsolute, relative, resolve } from 'node:path';
import { mapValuesAsync } from '../../core/collections';
import type { CommandHook, HookConfig, ModelConfig } from '../../core/config/hooks';
import { parseModelName } from '../../core/config/model-names';
import type {
  AgentSpec,
  HookSpec,
  ModelSpec,
  ModuleRef,
  PolicySpecs,
  ProposerSpec,
  ScorerSpec,
} from '../../core/run/spec';
import { DEFAULT_RUBRIC } from '../../core/scorers/judge';
import { readBytes } from '../../infra/data/text-file';
import { PROVIDERS } from '../../infra/models/providers';
import { readTree, storeFiles, type FileTree } from '../../infra/sandbox/file-tree';
import { SUPPORT_FOLDER } from '../../infra/sandbox/sandbox';
import type { Archive } from '../../infra/store/archive';
import { hashBytes } from '../../infra/store/hashing';
import { atField, type LoadedConfig } from '../config/load-config';

export interface Roles {
  agent: AgentSpec;
  scorer: ScorerSpec;
  proposer?: ProposerSpec;
  policies: PolicySpecs;
}

/** Reasoning models spend part of this on thought. */
const DEFAULT_MAX_TOKENS = { agent: 4096, scorer: 2048, proposer: 8192 };
const DEFAULT_CONTEXT_TOKENS = 8000;
const HOOK_FILE_LIMITS = { bytes: 64 * 1024 * 1024, files: 10_000 };

type Role = keyof typeof DEFAULT_MAX_TOKENS;

export async function planRoles(loaded: LoadedConfig, uploads: Archive, evolves: boolean): Promise<Roles> {
  const { agent } = loaded.config;
  const proposer = evolves ? await planProposer(loaded, uploads) : undefined;
  return {
    agent:
      'model' in agent
        ? await planModel(loaded, 'agent', agent)
        : await planHook(loaded, 'agent', agent, uploads),
    scorer: await planScorer(loaded, uploads),
    proposer,
    policies: await planPolicies(loaded, proposer),
  };
}

async function planModel(
  loaded: LoadedConfig,
  role: Role,
  { model, ...options }: ModelConfig,
): Promise<ModelSpec> {
  const hasBaseUrl =
    options.baseUrl !== undefined || PROVIDERS.openai.urlVariables.some((name) => process.env[name]);
  const name = parseModelName(model, hasBaseUrl);
  if (name === undefined) {
    const advice = 'Write openai/NAME, anthropic/NAME, gemini/NAME or openrouter/NAME, or give a baseUrl.';
    throw loaded.errorAt(`${role}.model`, `the provider of "${model}" is not known. ${advice}`);
  }
  const spec: ModelSpec = {
    kind: 'model',
    ...name,
    ...options,
    maxTokens: options.maxTokens ?? DEFAULT_MAX_TOKENS[role],
  };
  if (
    loaded.config.budget.usd !== undefined &&
    !(await import('../../infra/models/prices.js')).hasPrice(spec)
  ) {
    throw loaded.errorAt('budget.usd', noPrice(role, spec));
  }
  return spec;
}

export function noPrice(role: string, model: ModelSpec): string {
  return `the price of the ${role}'s model ${model.id} is not known. Give it "price: {input, output}", in dollars per million tokens.`;
}

/** Another role may use the agent's model, but not the settings that shape the agent's answers. */
function borrowedModel({ config }: LoadedConfig): ModelConfig | undefined {
  const lender = [config.agent, config.proposer].find((role) => typeof role === 'object' && 'model' in role);
  if (lender === undefined) return undefined;
  const { model, baseUrl, apiKeyEnv, price, timeoutSeconds } = lender;
  return { model, baseUrl, apiKeyEnv, price, timeoutSeconds };
}

async function planScorer(loaded: LoadedConfig, uploads: Archive): Promise<ScorerSpec> {
  const scorer = loaded.config.scorer === 'judge' ? { judge: {} } : loaded.config.scorer;
  if (typeof scorer === 'string') return { kind: 'built-in', name: scorer };
  if ('number' in scorer) return { kind: 'built-in', name: 'number', tolerance: scorer.number.tolerance };
  if (!('judge' in scorer)) return planHook(loaded, 'scorer', scorer, uploads);

  const {
    rubric = DEFAULT_RUBRIC,
    model,
    ...options
  }: Partial<ModelConfig> & { rubric?: string } = scorer.judge;
  const base = model === undefined ? borrowedModel(loaded) : { model };
  if (base === undefined)
    throw loaded.errorAt('scorer', 'a judge needs a model: {judge: {model: NAME, rubric: TEXT}}');
  return { kind: 'judge', rubric, model: await planModel(loaded, 'scorer', { ...base, ...options }) };
}

async function planProposer(loaded: LoadedConfig, uploads: Archive): Promise<ProposerSpec> {
  const proposer = loaded.config.proposer ?? borrowedModel(loaded);
  if (proposer === undefined)
    throw loaded.errorAt('proposer', 'is missing. Give a model, a hook, or "examples".');
  if (proposer === 'examples') return { kind: 'examples' };
  if (!('model' in proposer)) return planHook(loaded, 'proposer', proposer, uploads);
  const { contextTokens = DEFAULT_CONTEXT_TOKENS, ...model }: ModelConfig & { contextTokens?: number } =
    proposer;
  return { ...(await planModel(loaded, 'proposer', model)), contextTokens };
}

async function planPolicies(loaded: LoadedConfig, proposer: ProposerSpec | undefined): Promise<PolicySpecs> {
  const canMerge = proposer?.kind === 'model';
  const { fusion = canMerge ? 'model' : 'union', ...others } = loaded.config.policies;
  if (fusion === 'model' && proposer && !canMerge)
    throw loaded.errorAt('policies.fusion', '"model" needs a proposer that is a model');
  const planned = await mapValuesAsync({ fusion, ...others }, async (policy, name) =>
    typeof policy === 'string' ? policy : planModule(loaded, `policies.${name}`, policy.module),
  );
  return planned as PolicySpecs;
}

async function planHook(
  loaded: LoadedConfig,
  role: Role,
  hook: HookConfig,
  uploads: Archive,
): Promise<HookSpec> {
  if ('http' in hook) return { kind: 'http', ...hook };
  if ('command' in hook) return planCommand(loaded, role, hook, uploads);
  const { module, ...options } = hook;
  return { kind: 'module', ...options, ...(await planModule(loaded, role, module)) };
}

function planModule(loaded: LoadedConfig, field: string, reference: string): Promise<ModuleRef> {
  const [, file = reference, exportName = 'default'] = /^(.*)#([\w$]+)$/.exec(reference) ?? [];
  return atField(loaded, `${field}.module`, async () => {
    const content = await readBytes(resolve(loaded.folder, file), HOOK_FILE_LIMITS.bytes);
    return { path: realpathSync(resolve(loaded.folder, file)), exportName, digest: hashBytes(content) };
  });
}

/** Files that the command line names, and those under `files`, travel with the run. */
async function planCommand(
  loaded: LoadedConfig,
  role: Role,
  hook: CommandHook,
  uploads: Archive,
): Promise<HookSpec> {
  const support: FileTree = new Map();
  const take = async (given: string, field: string): Promise<string> => {
    const path = resolve(loaded.folder, given);
    if (!existsSync(path)) throw loaded.errorAt(field, `${path} does not exist`);
    // A file outside the config's folder keeps its own folders, so that two of one name stay apart.
    const name = relative(loaded.folder, path).replaceAll('\\', '/').replaceAll('../', '_/');
    const skip = (inside: string): boolean => /(^|\/)(\.git|\.ratchet|\.env[^/]*|__pycache__)$/.test(inside);
    const tree = await readTree(realpathSync(path), name, { ...HOOK_FILE_LIMITS, skip });
    if (tree === undefined) throw loaded.errorAt(field, `${path} is over the limit of 64 MB or 10,000 files`);
    for (const [inside, file] of tree) support.set(inside, file);
    return `${SUPPORT_FOLDER}/${name}`;
  };

  for (const given of hook.files) await take(given, `${role}.files`);
  const command: string[] = [];
  for (const [index, word] of hook.command.entries()) {
    const isScript = /^(\.\.?\/\S+|[\w./-]+\.(py|[cm]?js|ts|sh|rb|pl))$/.test(word) && !isAbsolute(word);
    const path = resolve(loaded.folder, word);
    const isFile =
      word.length < 1000 && !word.includes('\0') && statSync(path, { throwIfNoEntry: false })?.isFile();
    const isProgram = index === 0 && (isAbsolute(word) || /(^|\/)bin\//.test(word));
    if (isProgram) command.push(path);
    else command.push(isFile || (isScript && index <= 1) ? await take(word, `${role}.command`) : word);
  }
  return {
    ...hook,
    kind: 'command',
    command,
    files: await uploads.putValue(await storeFiles(uploads, support)),
  };
}
