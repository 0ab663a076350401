// Coding agents as commands. The sandbox is their boundary, so their own permission prompts are turned off.

export type Preset = 'claude-code' | 'codex';

export interface PresetFacts {
  program: string;
  command: string[];
  env: Record<string, string>;
  provider: 'anthropic' | 'openai';
  /** Where it looks for skills in its workspace. */
  skills: string;
}

const CODEX_PROVIDER = `model_providers.ratchet={name='ratchet',base_url='$OPENAI_BASE_URL',env_key='OPENAI_API_KEY',wire_api='responses'}`;

export const PRESETS: Record<Preset, PresetFacts> = {
  'claude-code': {
    program: 'claude',
    command: ['claude', '-p', '--dangerously-skip-permissions'],
    env: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
    provider: 'anthropic',
    skills: '.claude/skills',
  },
  codex: {
    program: 'codex',
    command: [
      '/bin/sh',
      '-c',
      `exec codex exec --skip-git-repo-check --dangerously-bypass-approvals-and-sandbox -c model_provider=ratchet -c "${CODEX_PROVIDER}" "$@" -`,
      'codex',
    ],
    env: {},
    provider: 'openai',
    skills: '.agents/skills',
  },
};
